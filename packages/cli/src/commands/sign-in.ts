import { InputError } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import type { createSignInLink } from '@countersign/host/tokens';
import { Option, type Command } from 'commander';
import { DEFAULT_PORT, jsonOption, logCommand, type JsonOption } from '../options.ts';
import { printAs } from '../terminal/text.ts';

type Options = LocalOptions & JsonOption & { readonly url?: string; readonly ttl: string };

/** Where `serve` would put the inbox with these variables, if the configuration does not say. */
const servedOrigin = ({ COUNTERSIGN_PUBLIC_URL: publicUrl, COUNTERSIGN_PORT: port }: NodeJS.ProcessEnv) =>
  publicUrl ?? `http://127.0.0.1:${port ?? DEFAULT_PORT}`;

async function printLink(makeLink: typeof createSignInLink, name: string, options: Options): Promise<void> {
  const [{ fillVariables, loadConfiguration }, { withLog }] = await Promise.all([
    import('@countersign/config'),
    import('@countersign/host/log'),
  ]);
  const configuration = await loadConfiguration(options.config);
  const { public_url: publicUrl } = configuration.document;
  const origin =
    options.url ?? (publicUrl ? fillVariables(publicUrl, process.env) : servedOrigin(process.env));
  if (!/^https?:\/\//.test(origin) || !URL.canParse(origin))
    throw new InputError(`${JSON.stringify(origin)} is not an address such as http://127.0.0.1:7411.`);
  const link = await withLog(options, (log) =>
    makeLink(log, configuration, { name, origin, ttl: options.ttl }),
  );
  printAs(options, link, () => [link.url]);
}

const linkCommand = (program: Command, usage: string, ttl: string) =>
  logCommand(program, usage)
    .addOption(
      new Option(
        '--url <origin>',
        'where the inbox is (default: public_url, COUNTERSIGN_PUBLIC_URL or this host)',
      ).env('COUNTERSIGN_URL'),
    )
    .option('--ttl <duration>', 'how long the link works', ttl)
    .addOption(jsonOption());

export function registerSignInCommands(program: Command): void {
  linkCommand(program, 'sign-in <name>', '10m')
    .description('print a link that signs a person in to the inbox, once')
    .action(async (name: string, options: Options) =>
      printLink((await import('@countersign/host/tokens')).createSignInLink, name, options),
    );

  linkCommand(program, 'enrol <name>', '1h')
    .description('print a link with which a person makes a passkey, once')
    .action(async (name: string, options: Options) =>
      printLink((await import('@countersign/host/passkeys')).inviteToEnrol, name, options),
    );
}
