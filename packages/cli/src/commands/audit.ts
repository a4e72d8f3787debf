import { InvalidArgumentError, Option, type Command } from 'commander';
import type { EraseOptions } from '../audit/maintenance.ts';
import type { AuditOptions } from '../audit/origin.ts';
import { jsonOption, logCommand } from '../options.ts';

const WHERE =
  '\nWith COUNTERSIGN_URL or COUNTERSIGN_TOKEN set, this asks that server, as an auditor.\n' +
  "Otherwise, or when you pass --config, --data or --store, it reads this host's log.";

const reading = () => import('../audit/reading.ts');
const maintenance = () => import('../audit/maintenance.ts');

/**
 * A `--config`, `--data` or `--store` on the command line means this host's log, even if the environment names a
 * server.
 */
function optionsOf(command: Command): AuditOptions {
  const isLocalByFlag = ['config', 'data', 'store'].some(
    (name) => command.getOptionValueSource(name) === 'cli',
  );
  const { COUNTERSIGN_URL: url, COUNTERSIGN_TOKEN: token } = process.env;
  return { ...command.opts<AuditOptions>(), isRemote: !isLocalByFlag && [url, token].some(Boolean) };
}

const readingCommand = (audit: Command, signature: string) =>
  logCommand(audit, signature).addHelpText('after', WHERE);

const verifyingCommand = (audit: Command, signature: string) =>
  readingCommand(audit, signature)
    .option('--keys <keyring.json>', "the public keys to trust (default: the data folder's, if there is one)")
    .option('--allow-unsealed', 'accept an export that was made without a signing key')
    .addOption(jsonOption());

const fromOption = () =>
  new Option('--from <file>', 'read an export instead of the log; - is standard input');

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

function approvalCount(text: string): number {
  if (/^\d{1,4}$/.test(text) && Number(text) >= 3 && Number(text) <= 2000) return Number(text);
  throw new InvalidArgumentError('It must be a whole number from 3 to 2000.');
}

const withFilter = (command: Command) =>
  command
    .option('--proposal <id>')
    .option('--agent <name>')
    .option('--action <name>')
    .option('--target <pattern>')
    .option('--since <time>', 'proposed at or after, such as 2027-01-31T09:00:00Z')
    .option('--until <time>', 'proposed at or before');

export function registerAuditCommands(program: Command): void {
  const audit = program
    .command('audit')
    .description('export, verify, replay, simulate and erase the log, and suggest rules');

  withFilter(readingCommand(audit, 'export'))
    .description('write the log, or the operations that match, to standard output as JSON Lines')
    .option('--no-payloads', 'leave out everything private')
    .addOption(jsonOption().hideHelp())
    .action(async (_, command: Command) => (await reading()).exportCommand(optionsOf(command)));

  verifyingCommand(audit, 'verify [file]')
    .description('check an export or the log: signatures, checkpoints and the promises themselves')
    .option(
      '--checkpoint <file>',
      'a checkpoint or a whole export that was kept elsewhere, to catch a cut-off end',
    )
    .action(async (from: string | undefined, _, command: Command) =>
      (await reading()).verifyCommand({ ...optionsOf(command), from }),
    );

  readingCommand(audit, 'checkpoint')
    .description('print the latest signed checkpoint, to keep somewhere else')
    .addOption(jsonOption().hideHelp())
    .action(async (_, command: Command) => (await reading()).checkpointCommand(optionsOf(command)));

  verifyingCommand(audit, 'replay [proposal]')
    .description("show one operation's timeline, or every proposal and stop as they stood")
    .option('--at <moment>', "an event's number, or a time (default: now)")
    .addOption(fromOption())
    .action(async (proposal: string | undefined, _, command: Command) =>
      (await reading()).replayCommand({ ...optionsOf(command), proposal }),
    );

  withFilter(verifyingCommand(audit, 'simulate <candidate.yaml>'))
    .description('list the past decisions that another configuration would change')
    .addOption(fromOption())
    .action(async (candidate: string, _, command: Command) =>
      (await reading()).simulateCommand(candidate, optionsOf(command)),
    );

  verifyingCommand(audit, 'suggest [configuration.yaml]')
    .description(
      'print shadow rules that would have spared votes, and allowed nothing that a person objected to',
    )
    .option('--agent <name>')
    .option('--action <name>')
    .option('--since <time>', 'proposed at or after, such as 2027-01-31T09:00:00Z')
    .option(
      '--min-approvals <count>',
      'how many earlier approvals a rule must cover, and half as many later ones (default: 10)',
      approvalCount,
    )
    .addOption(fromOption())
    .action(async (file: string | undefined, _, command: Command) =>
      (await import('../audit/suggesting.ts')).suggestCommand(file, optionsOf(command)),
    );

  logCommand(audit, 'erase')
    .description(
      'erase for good the private payloads of ended operations that match all that you give, on the host',
    )
    .option(
      '--subject <name>',
      'an id, address or name anywhere in a payload; repeat it for their others',
      repeated,
    )
    .option('--field <key=value>', 'as --subject, but only as the value of a field with this key', repeated)
    .option('--target <pattern>')
    .option('--context <key=value>', 'may be repeated', repeated)
    .option('--on-behalf-of <name>', 'whom the agent acted for')
    .option('--older-than <duration>', 'ended longer ago than this, such as 90d')
    .option('--dry-run', 'say what would be erased, and erase nothing')
    .addOption(jsonOption())
    .action(async (options: EraseOptions) => (await maintenance()).eraseCommand(options));

  logCommand(audit, 'rebuild')
    .description('delete the views and build them again from the log, on the host')
    .addOption(jsonOption())
    .action(async (options: EraseOptions) => (await maintenance()).rebuildCommand(options));
}
