import type { LocalOptions } from '@countersign/host/log';
import type { Command } from 'commander';
import { jsonOption, logCommand, type JsonOption } from '../options.ts';
import { printAs } from '../terminal/text.ts';

interface SetAsideOptions extends LocalOptions, JsonOption {
  readonly reason: string;
  readonly missingRows?: boolean;
}

async function auditedDamage(options: LocalOptions): Promise<readonly string[]> {
  const [{ withLog }, { sourceOfLog, verify }] = [
    await import('@countersign/host/log'),
    await import('@countersign/audit'),
  ];
  return (await withLog(options, ({ reader }) => verify(sourceOfLog(reader)), 'read')).damagedStreams;
}

export function registerSetAsideCommand(program: Command): void {
  logCommand(program, 'set-aside [streams...]')
    .description('carry on without damaged streams of the log, and record that with the admin key')
    .requiredOption('--reason <text>', 'who decided, and why; it is public and cannot be erased')
    .option('--missing-rows', 'also accept deleted rows whose stream is not known')
    .addOption(jsonOption())
    .action(async (streams: string[], options: SetAsideOptions) => {
      const { reason, missingRows } = options;
      const { setAside } = await import('@countersign/host/set-aside');
      const done = await setAside(options, { streams, reason, missingRows }, () => auditedDamage(options));
      const { acceptedRows, stopId } = done;
      printAs(options, done, () => [
        ...done.streams.map(
          ({ stream, successor, notice }) =>
            `Set ${stream} aside${successor ? `, and began ${successor}` : ''}. ${notice}`,
        ),
        ...(acceptedRows
          ? [
              `Missing rows that are accepted, in all: ${acceptedRows.count}. ${acceptedRows.notice ?? ''}`.trimEnd(),
            ]
          : []),
        ...(stopId
          ? [`All writes are stopped until an operator runs \`countersign resume ${stopId}\`.`]
          : []),
      ]);
    });
}
