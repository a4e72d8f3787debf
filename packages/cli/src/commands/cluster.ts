import { SIGNERS, visibleJson, type SignerName } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import { Argument, InvalidArgumentError, Option, type Command } from 'commander';
import { commaList, jsonOption, logCommand, type JsonOption } from '../options.ts';
import { print, printAs, table } from '../terminal/text.ts';

type Options = LocalOptions & JsonOption;

const PROGRESS_EVERY = 10_000;

const configurationOf = async ({ config }: LocalOptions) =>
  (await import('@countersign/config')).loadConfiguration(config);

async function createKey(agent: string, options: LocalOptions & { ttl?: string }): Promise<void> {
  const { withLog } = await import('@countersign/host/log');
  const { createAgentKey } = await import('@countersign/host/agent-keys');
  const configuration = await configurationOf(options);
  print(
    visibleJson(
      await withLog(options, (log) => createAgentKey(log, configuration, agent, options.ttl), 'create'),
    ),
  );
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

async function copy(options: Options & { from?: string }): Promise<void> {
  const { copyLog } = await import('@countersign/host/copy-log');
  const result = await copyLog(options, (step, count) => {
    if (count % PROGRESS_EVERY === 0) process.stderr.write(`${count} events ${step}\n`);
  });
  printAs(options, result, () => [
    `Copied ${result.copied} events, and verified all ${result.verified}.`,
    `The old log ${result.retired ? `is now ${result.retired}` : 'records nothing more'}. From here on, use only the new one.`,
  ]);
}

async function prepareStore(options: Options & { for?: string; only?: SignerName[] }): Promise<void> {
  const prepared = await (
    await import('@countersign/host/postgres')
  ).prepareStore(options, options.for, options.only);
  printAs(options, prepared, () => [
    `The tables in ${prepared.store} are up to date.`,
    ...(options.for === undefined
      ? []
      : [`The role ${options.for} can append events, and can neither change nor delete one.`]),
  ]);
}

function signerList(text: string): SignerName[] {
  const signers = commaList(text).map((name) => SIGNERS.find((signer) => signer === name));
  if (signers.includes(undefined)) throw new InvalidArgumentError(`Choose among ${SIGNERS.join(', ')}.`);
  return signers as SignerName[];
}

export function registerClusterCommands(program: Command): void {
  const key = program.command('key').description('make the keys with which agents sign Kafka requests');
  logCommand(key, 'create <agent>')
    .description("register a new key and print its key file, as JSON; `token revoke` takes the key's id")
    .option('--ttl <duration>', 'such as 30d (default: until revoked)')
    .addOption(jsonOption())
    .action(createKey);

  const cluster = program
    .command('cluster')
    .description('set up several machines or separate services, on the host');
  logCommand(cluster, 'prepare <dir>')
    .description('write a folder for each service, with only its own key and variables')
    .addOption(jsonOption())
    .action(prepare);

  logCommand(cluster, 'prepare-store')
    .description("make or update PostgreSQL's tables, as the role that is to own them")
    .option('--for <role>', 'give this role the rights that Countersign needs, and no others')
    .option('--only <services>', 'only the rights that these services need', signerList)
    .addOption(jsonOption())
    .action(prepareStore);

  logCommand(cluster, 'rotate-key')
    .description('give a service a new signing key, and retire the old one')
    .addArgument(new Argument('<signer>').choices(SIGNERS))
    .addOption(jsonOption())
    .action(rotate);

  logCommand(cluster, 'copy-log')
    .description('copy the log into the store that --store names, verify the copy, and retire the original')
    .addOption(
      new Option('--from <url>', 'the store that holds the log now (default: log.db in the data folder)').env(
        'COUNTERSIGN_OLD_STORE',
      ),
    )
    .addOption(jsonOption())
    .action(copy);
}
