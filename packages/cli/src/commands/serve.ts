import { watchFile } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import {
  describeImpact,
  HIDDEN_CHARACTER,
  InputError,
  MAX_ACTIVATION_REASON_LENGTH,
  messageOf,
  SERVICES,
  type ServiceName,
} from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import type { ServeOptions } from '@countersign/host/system';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { commaList, logCommand, portOption } from '../options.ts';
import { runUntilSignalled } from '../signals.ts';
import { print } from '../terminal/text.ts';

const WATCH_INTERVAL_MS = 500;
/** By itself V8 lets the heap reach four times what is in use before it collects. */
const HEAP_GROWTH_PERCENT = 35;
const MAX_NAME_LENGTH = 255;

const REASON_ADDED = 'It was active already. Your reason is recorded as added afterwards.';
const NOTHING_ADDED =
  'It was active already, and nothing is recorded. A --reason can be added once, to an activation that this release recorded without one.';

function serviceList(text: string, earlier: ServiceName[] = []): ServiceName[] {
  const names = commaList(text) as ServiceName[];
  if (names.every((name) => SERVICES.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`The services are ${SERVICES.join(', ')}.`);
}

function originOf(text: string): string {
  if (/^https?:\/\/[^/@?#]+\/?$/.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('It must be an origin, such as https://countersign.example.com.');
}

const textUpTo = (maxLength: number) => (text: string) => {
  const trimmed = text.trim();
  if (trimmed !== '' && trimmed.length <= maxLength) return trimmed;
  throw new InvalidArgumentError(`It must have 1 to ${maxLength} characters.`);
};

function nameOf(text: string): string {
  if (text.search(HIDDEN_CHARACTER) >= 0)
    throw new InvalidArgumentError('It must be one line, with no invisible character.');
  return textUpTo(MAX_NAME_LENGTH)(text);
}

const withStatement = (command: Command) =>
  command
    .option('--by <name>', 'who activates the configuration; recorded as stated, and not checked', nameOf)
    .option('--reason <text>', 'why, for operators and auditors', textUpTo(MAX_ACTIVATION_REASON_LENGTH));

async function activate(options: LocalOptions & { by?: string; reason?: string }): Promise<void> {
  const [{ withLog }, { activateKeepingStops, explainLastActivation, recordImpact }] = [
    await import('@countersign/host/log'),
    await import('@countersign/host/activation'),
  ];
  const configuration = await (await import('@countersign/config')).loadConfiguration(options.config);
  const statement = { by: options.by, reason: options.reason, occasion: 'activate' } as const;
  await withLog(
    options,
    async (log) => {
      const admin = { reader: log.reader, names: log.names, journal: log.signer('admin').journal };
      const { active, recordId, isFirst } = await activateKeepingStops(admin, configuration, statement);
      print(`Configuration ${active.hash} is active.`);
      if (recordId === undefined) {
        if ((options.by ?? options.reason) === undefined) return;
        print((await explainLastActivation(admin, statement)) ? REASON_ADDED : NOTHING_ADDED);
      } else if (!isFirst) {
        try {
          const impact = await (await import('@countersign/audit')).impactOf(log.reader, active);
          await recordImpact(admin, recordId, impact);
          print(describeImpact(impact));
        } catch (error) {
          // The activation stands, so a script must not be told that it failed.
          print(`Past decisions could not be compared with it: ${messageOf(error)}`);
        }
      }
    },
    'create',
  );
}

async function serve(options: ServeOptions & { watch?: boolean }): Promise<void> {
  if (options.only && (options.by ?? options.reason) !== undefined)
    throw new InputError(
      'With --only, nothing is activated. Give --by and --reason to `countersign activate`.',
    );
  const { startSystem } = await import('@countersign/host/system');
  const system = await startSystem(options, process.env);
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  const reload = () => void system.reload();
  process.on('SIGHUP', reload);
  if (options.watch) watchFile(options.config, { interval: WATCH_INTERVAL_MS }, reload);
  await runUntilSignalled(
    () => print(`Countersign is listening on ${system.url}`),
    () => system.stop(),
  );
}

export function registerServeCommands(program: Command): void {
  withStatement(logCommand(program, 'serve'))
    .description('run every service in one process, or only some')
    .addOption(portOption())
    .addOption(new Option('--host <address>', 'where to listen').env('COUNTERSIGN_HOST').default('127.0.0.1'))
    .option('--only <services>', `any of ${SERVICES.join(', ')}, with commas between`, serviceList)
    .addOption(
      new Option(
        '--kafka <brokers>',
        'host:port, with commas between (other settings: docs/operating/kafka.md)',
      )
        .env('COUNTERSIGN_KAFKA')
        .argParser(commaList),
    )
    .addOption(
      new Option('--public-url <origin>', 'the reverse proxy, if the configuration has no public_url')
        .env('COUNTERSIGN_PUBLIC_URL')
        .argParser(originOf),
    )
    .option('--watch', 'reload the configuration when it is saved, as on SIGHUP')
    .addOption(
      new Option('--log-level <level>')
        .choices(['debug', 'info', 'warn', 'error', 'silent'])
        .env('COUNTERSIGN_LOG_LEVEL')
        .default('info'),
    )
    .action(serve);

  withStatement(logCommand(program, 'activate'))
    .description('make this configuration the active one, or give the active one a reason')
    .action(activate);
}
