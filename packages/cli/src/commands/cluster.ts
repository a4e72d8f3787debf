import { SIGNERS, visibleJson, type SignerName } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import { Argument, type Command } from 'commander';
import { jsonOption, logCommand, type JsonOption } from '../options.ts';
import { print, printAs, table } from '../terminal/text.ts';

type Options = LocalOptions & JsonOption;

const PROGRESS_EVERY = 10_000;

const configurationOf = async ({ config }: LocalOptions) =>
  (await import('@countersign/config')).loadConfiguration(config);

async function createKey(agent: string, options: LocalOptions & { ttl?: string }): Promise<void> {
  const { withLog } = await import('@countersign/host/log');
  const { createAgentKey } = await import('@countersign/host/agent-keys');
  const configuration = await configurationOf(options);
  print(visibleJson(await withLog(options, (log) => createAgentKey(log, configuration, agent, options.ttl))));
}

async function prepare(into: string, options: Options): Promise<void> {
  const { prepareServices } = await import('@countersign/host/prepare');
  const { document } = await configurationOf(options);
  const items = await prepareServices(options, { into, document, environment: process.env });
  const rows = items.map(({ folder, variables }) => [folder, variables.join(' ')]);
  printAs(options, { items }, () => [
    ...table(['FOLDER', 'VARIABLES'], rows),
    ...items.flatMap(({ service, missing }) =>
      missing.map((name) => `${name} is not set here, and the ${service} needs it.`),
    ),
  ]);
}

async function rotate(signer: SignerName, options: Options): Promise<void> {
  const rotated = await (await import('@countersign/host/rotate-key')).rotateAndRetire(options, signer);
  const { keyId, retired, replaceTokens } = rotated;
  printAs(options, rotated, () => [
    `The ${signer} key is now ${keyId}.`,
    retired
      ? 'The earlier key is retired: what it has signed still verifies, and it can sign nothing new.'
      : 'The earlier key can STILL sign, since there is no log here. `countersign activate` retires it, once it has the new keyring.',
    'For separate services, run `countersign cluster prepare` again and hand out the new keyring first. No restart is needed.',
    ...(replaceTokens.length > 0
      ? [
          `If the earlier key was stolen, revoke and replace these tokens of the first release, which it can copy: ${replaceTokens.join(', ')}.`,
        ]
      : []),
  ]);
}

async function copy(options: Options): Promise<void> {
  const { copyLog } = await import('@countersign/host/copy-log');
  const result = await copyLog(options, (step, count) => {
    if (count % PROGRESS_EVERY === 0) process.stderr.write(`${count} events ${step}\n`);
  });
  printAs(options, result, () => [
    `Copied ${result.copied} events, and verified all ${result.verified}.`,
    `The old log is now ${result.retired}. From here on, give every command this store.`,
  ]);
}

export function registerClusterCommands(program: Command): void {
  const key = program.command('key').description('make the keys with which agents sign Kafka requests');
  logCommand(key, 'create <agent>')
    .description("register a new key and print its key file, as JSON; `token revoke` takes the key's id")
    .option('--ttl <duration>', 'such as 30d (default: until revoked)')
    .addOption(jsonOption())
    .action(createKey);

  const cluster = program.command('cluster').description('set up separate services, on the host');
  logCommand(cluster, 'prepare <dir>')
    .description('write a folder for each service, with only its own key and variables')
    .addOption(jsonOption())
    .action(prepare);

  logCommand(cluster, 'rotate-key')
    .description('give a service a new signing key, and retire the old one')
    .addArgument(new Argument('<signer>').choices(SIGNERS))
    .addOption(jsonOption())
    .action(rotate);

  logCommand(cluster, 'copy-log')
    .description('copy the embedded log into the EventStoreDB server that --store names, and verify the copy')
    .addOption(jsonOption())
    .action(copy);
}
