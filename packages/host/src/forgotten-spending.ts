// What was spent since a backup is lost with the log. The witness knows only where each stream ended, and no amounts.
import type { Limit } from '@countersign/config';
import { isoTime, parseDurationMs } from '@countersign/core';

export interface Undercount {
  readonly name: string;
  /** The time by which any forgotten spending has left the limit's window. */
  readonly until: string;
}

export const undercountsOf = (limits: readonly Limit[], nowMs: number): Undercount[] =>
  limits.map(({ name, window }) => ({
    name,
    until: isoTime(nowMs + parseDurationMs(window)),
  }));

/** Takes null where the limits are not known. */
export function describeUndercounts(undercounts: readonly Undercount[] | null): string[] {
  if (undercounts?.length === 0) return [];
  return [
    'Limits have forgotten what was spent since the backup.',
    ...(undercounts?.map(({ name, until }) => `The limit ${name} may count too little until ${until}.`) ?? [
      'The configuration could not be loaded to name them. Each may count too little for one `window` after the restore.',
    ]),
    'Before you resume, lower each `max` for that long by what your targets show was spent.',
  ];
}
