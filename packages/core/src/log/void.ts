import type { JsonObject } from '../values/json.ts';
import type { SignedEvent } from './event.ts';

/** For each retired key, the store's position of the event that retired it. Later positions sort later. */
export type RetirementPositions = ReadonlyMap<string, string>;

/**
 * Whether an event was appended after its key was retired. Such an event keeps its place in the stream's chain, but
 * is otherwise ignored. The test uses positions in the log, because the signer chooses an event's time.
 */
export function isVoid(
  { event, position }: { readonly event: Pick<SignedEvent, 'keyId'>; readonly position: string },
  retirements: RetirementPositions,
): boolean {
  const retirement = retirements.get(event.keyId);
  return retirement !== undefined && position > retirement;
}

/**
 * Positions are not signed, so the next valid event records how many void ones come just before it. Otherwise someone
 * with access to the store could make a stop void by moving it, or the retirement.
 */
export const withVoidCount = (data: JsonObject, voidCount: number): JsonObject =>
  voidCount > 0 ? { ...data, followsVoid: voidCount } : data;

export function withoutVoidCount(data: JsonObject): JsonObject {
  if (data.followsVoid === undefined) return data;
  return Object.fromEntries(Object.entries(data).filter(([name]) => name !== 'followsVoid'));
}

export const followedVoidCount = ({ data: { followsVoid } }: SignedEvent): number =>
  typeof followsVoid === 'number' ? followsVoid : 0;
