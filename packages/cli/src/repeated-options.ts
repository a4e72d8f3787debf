import { InputError } from '@countersign/core';
import type { Command } from 'commander';

/** These choose what is stopped, erased or listed. Keeping only the last would silently leave the first out. */
const CHOOSING = ['agent', 'task', 'action', 'connection', 'target', 'proposal', 'on-behalf-of'];

export function refuseRepeatedOptions(command: Command): void {
  for (const name of CHOOSING) {
    let count = 0;
    command.on(`option:${name}`, () => {
      if (++count > 1) throw new InputError(`--${name} takes one value. Run the command once for each.`);
    });
  }
  command.commands.forEach(refuseRepeatedOptions);
}
