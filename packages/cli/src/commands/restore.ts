import { describeUndercounts } from '@countersign/host/forgotten-spending';
import type { LocalOptions } from '@countersign/host/log';
import type { Command } from 'commander';
import { jsonOption, logCommand, type JsonOption } from '../options.ts';
import { printAs } from '../terminal/text.ts';

export function registerRestoreCommand(program: Command): void {
  logCommand(program, 'restore')
    .description('after putting a backup of the log in place: stop all writes, and mark open ones unknown')
    .addOption(jsonOption())
    .action(async (options: LocalOptions & JsonOption) => {
      const restored = await (await import('@countersign/host/restore')).restore(options);
      printAs(options, restored, () => [
        `All writes are stopped (${restored.stopId}). Open writes that are now unknown: ${restored.unknown.length}.`,
        'Start Countersign, resolve each of `countersign list --status unknown`, and then resume.',
        'Tokens, sessions and handoffs that were made since the backup no longer work.',
        'Repeat any revocation, stop or erasure since the backup, and any key rotation if you used its keys. Keys used since then count as new.',
        ...describeUndercounts(restored.undercountingLimits),
      ]);
    });
}
