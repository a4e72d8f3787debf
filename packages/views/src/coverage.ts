import type { Position } from '@countersign/store';

/** Sorts before every position. */
export const LOG_START: Position = '';

/** The view lacks the events between these two positions. */
export interface Gap {
  readonly after: Position;
  readonly before: Position;
}

/** Which part of the log a view holds: everything up to its position, except its gaps. */
export interface Coverage {
  /** Undefined until the view has first looked at the log. */
  readonly position?: Position;
  /** Newest first. */
  readonly gaps: readonly Gap[];
}

export const isWhole = ({ position, gaps }: Coverage): boolean => position !== undefined && gaps.length === 0;

/** Gives the coverage of a view that also holds a batch, or undefined if another process has got there first. */
export type Cover = (coverage: Coverage) => Coverage | undefined;

const withGap = (gap: Gap | undefined, older: readonly Gap[]) => (gap ? [gap, ...older] : older);

export const moving =
  (from: Position | undefined, end: Position, skipped?: Gap): Cover =>
  ({ position, gaps }) =>
    position === from ? { position: end, gaps: withGap(skipped, gaps) } : undefined;

export const narrowing =
  (gap: Gap, left: Gap | undefined): Cover =>
  ({ position, gaps: [newest, ...older] }) =>
    newest?.before === gap.before ? { position, gaps: withGap(left, older) } : undefined;
