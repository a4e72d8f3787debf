import type { LocalOptions } from '@countersign/host/log';
import type { Command } from 'commander';
import { jsonOption, logCommand, type JsonOption } from '../options.ts';
import { printAs, table } from '../terminal/text.ts';

type Options = LocalOptions & JsonOption;

const load = async () => ({
  ...(await import('@countersign/host/log')),
  ...(await import('@countersign/host/tokens')),
});

async function list(options: Options): Promise<void> {
  const { withLog, listPasskeys, listSignIns, listTokens } = await load();
  await withLog(
    options,
    async (log) => {
      const items = await listTokens(log);
      try {
        items.push(...(await listPasskeys(log)));
        items.push(...(await listSignIns(log)));
      } finally {
        // Damage to the record of passkeys or sign-ins must not hide the tokens.
        const rows = items.map(({ id, name, kind, issuedAt, expiresAt, state }) => [
          id,
          name,
          kind,
          issuedAt,
          expiresAt ?? 'never',
          state,
        ]);
        printAs(options, { items }, () => table(['ID', 'NAME', 'KIND', 'ISSUED', 'EXPIRES', 'STATE'], rows));
      }
    },
    'read',
  );
}

export function registerTokenCommands(program: Command): void {
  const token = program.command('token').description('create, list and revoke tokens, on the host');

  logCommand(token, 'create <name>')
    .description('print a new token for an agent or a person in the configuration')
    .option('--ttl <duration>', 'such as 30d (default: until revoked)')
    .addOption(jsonOption())
    .action(async (name: string, options: Options & { ttl?: string }) => {
      const { withLog, createToken } = await load();
      const configuration = await (await import('@countersign/config')).loadConfiguration(options.config);
      const created = await withLog(
        options,
        (log) => createToken(log, configuration, name, options.ttl),
        'create',
      );
      printAs(options, created, () => [created.token]);
    });

  logCommand(token, 'list')
    .description('list the tokens that were created, passkeys, and sign-ins to the inbox')
    .addOption(jsonOption())
    .action(list);

  logCommand(token, 'revoke <token-or-id-or-name>')
    .description(
      'revoke one token, passkey or sign-in, or all those of one name, with every handoff made from them',
    )
    .addOption(jsonOption())
    .action(async (what: string, options: Options) => {
      const { withLog, revokeTokens } = await load();
      const { loadConfiguration } = await import('@countersign/config');
      // A broken file must not keep a token from being revoked.
      const configuration = await loadConfiguration(options.config).catch(() => undefined);
      const revoked = await withLog(options, (log) => revokeTokens(log, what, configuration));
      printAs(options, { revoked }, () => [`Revoked ${revoked.join(', ')}.`]);
      if (!configuration && !revoked.includes(what))
        process.stderr.write(
          'The configuration could not be read. If this name has a Slack account there, that was not revoked.\n',
        );
    });
}
