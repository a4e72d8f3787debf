import { createHash } from 'node:crypto';
import { AGAIN_TOOL, WAIT_TOOL } from '../repeats/meaning.ts';

/** Model APIs refuse a whole request if the name of one tool is longer, or has other characters. */
const MAX_LENGTH = 64;
const FITS = /^[A-Za-z0-9][\w-]{0,63}$/;
const HASH_LENGTH = 6;

function fitted(wanted: string): string {
  const name = wanted.replace(/[^\w-]/g, '_').replace(/^(?![A-Za-z0-9])/, 'tool');
  if (name.length <= MAX_LENGTH) return name;
  // Long names often differ only at their end. A hash keeps them apart whatever else is listed, and in any order.
  const hash = createHash('sha256').update(wanted).digest('hex').slice(0, HASH_LENGTH);
  return `${name.slice(0, MAX_LENGTH - HASH_LENGTH - 1)}_${hash}`;
}

/**
 * Gives a function that makes a unique name which models accept. `all` lists the names that will be asked for, so that
 * one which fits as it is never loses its place to another.
 */
export function toolNamer(all: readonly string[]): (wanted: string) => string {
  const reserved = new Set(all.filter((name) => FITS.test(name)));
  const taken = new Set([WAIT_TOOL, AGAIN_TOOL]);
  return (wanted) => {
    const stem = fitted(wanted);
    let name = stem;
    for (let number = 2; taken.has(name) || (name !== wanted && reserved.has(name)); number++)
      name = `${stem.slice(0, MAX_LENGTH - `_${number}`.length)}_${number}`;
    taken.add(name);
    return name;
  };
}

/** The name under which each action is offered to a model, by the action's name. Their order plays no part. */
export function toolNamesOf(actionNames: readonly string[]): Map<string, string> {
  const nameFor = toolNamer(actionNames);
  return new Map([...new Set(actionNames)].sort().map((name) => [name, nameFor(name)]));
}
