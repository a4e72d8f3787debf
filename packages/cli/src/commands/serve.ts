import { watchFile } from 'node:fs';
import { setFlagsFromString } from 'node:v8';
import { SERVICES, type ServiceName } from '@countersign/core';
import type { LocalOptions } from '@countersign/host/log';
import type { ServeOptions } from '@countersign/host/system';
import { InvalidArgumentError, Option, type Command } from 'commander';
import { commaList, logCommand, portOption } from '../options.ts';
import { runUntilSignalled } from '../signals.ts';
import { print } from '../terminal/text.ts';

const WATCH_INTERVAL_MS = 500;
/** By itself V8 lets the heap reach four times what is in use before it collects. */
const HEAP_GROWTH_PERCENT = 35;

function serviceList(text: string, earlier: ServiceName[] = []): ServiceName[] {
  const names = commaList(text) as ServiceName[];
  if (names.every((name) => SERVICES.includes(name))) return [...earlier, ...names];
  throw new InvalidArgumentError(`The services are ${SERVICES.join(', ')}.`);
}

function originOf(text: string): string {
  if (/^https?:\/\/[^/@?#]+\/?$/.test(text) && URL.canParse(text)) return new URL(text).origin;
  throw new InvalidArgumentError('It must be an origin, such as https://countersign.example.com.');
}

async function serve(options: ServeOptions & { watch?: boolean }): Promise<void> {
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
  logCommand(program, 'serve')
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

  logCommand(program, 'activate')
    .description('make this configuration the active one, for services that run with --only')
    .action(async (options: LocalOptions) => {
      const [{ withLog }, { activateKeepingStops }] = [
        await import('@countersign/host/log'),
        await import('@countersign/host/activation'),
      ];
      const configuration = await (await import('@countersign/config')).loadConfiguration(options.config);
      await withLog(
        options,
        (log) => activateKeepingStops(log.reader, log.signer('admin').journal, configuration),
        'create',
      );
      print(`Configuration ${configuration.hash} is active.`);
    });
}
