import type { JsonObject } from '../values/json.ts';
import type { SignedEvent } from './event.ts';

/** For each retired key, the store's position of the event that retired it. Later positions sort later. */
export type RetirementPositions = ReadonlyMap<string, string>;

/**
 * An event that was appended after its key's retirement keeps its place in the stream's chain, and counts for
 * nothing. Only the log's order can say so, since an event's signer chose its time.
 */
export function isVoid(
  { event, position }: { readonly event: Pick<SignedEvent, 'keyId'>; readonly position: string },
  retirements: RetirementPositions,
): boolean {
  const retirement = retirements.get(event.keyId);
  return retirement !== undefined && position > retirement;
}

/**
 * Positions are not signed, so the next event that counts says how many void ones it follows. Otherwise a stop
 * could be made void by moving it, or the retirement, within the store.
 */
export const withVoidCount = (data: JsonObject, voidCount: number): JsonObject =>
  voidCount > 0 ? { ...data, followsVoid: voidCount } : data;

export function withoutVoidCount(data: JsonObject): JsonObject {
  if (data.followsVoid === undefined) return data;
  return Object.fromEntries(Object.entries(data).filter(([name]) => name !== 'followsVoid'));
}

export const followedVoidCount = ({ data: { followsVoid } }: SignedEvent): number =>
  typeof followsVoid === 'number' ? followsVoid : 0;
