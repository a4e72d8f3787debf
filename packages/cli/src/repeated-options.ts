import { InputError } from '@countersign/core';
import type { Command } from 'commander';

/**
 * These options choose what is stopped, erased or listed. Commander keeps only the last value of a repeated option,
 * which would silently leave the first out.
 */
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
