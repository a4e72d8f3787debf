import type { JsonObject } from '../values/json.ts';
import type { SignedEvent } from './event.ts';

/** For each retired key, the store's position of the event that retired it. Later positions sort later. */
export type RetirementPositions = ReadonlyMap<string, string>;

/**
 * An event that is appended in one commit with another key's event was decided on that one before either was known to
 * count. So it names that key, and is void if that key's event is.
 */
export const dependingOnKey = (data: JsonObject, keyId: string): JsonObject => ({
  ...data,
  dependsOnKey: keyId,
});

/** The keys that must be in force for an event to count. The event may be unverified, and of any shape. */
export function keyIdsBehind({ keyId, data }: Pick<SignedEvent, 'keyId' | 'data'>): string[] {
  const { dependsOnKey } = Object(data) as JsonObject;
  return typeof dependsOnKey === 'string' ? [keyId, dependsOnKey] : [keyId];
}

/**
 * Whether an event was appended after its key was retired. Such an event keeps its place in the stream's chain, but
 * is otherwise ignored. The test uses positions in the log, because the signer chooses an event's time.
 */
export function isVoid(
  { event, position }: { readonly event: Pick<SignedEvent, 'keyId' | 'data'>; readonly position: string },
  retirements: RetirementPositions,
): boolean {
  return (
    retirements.size > 0 &&
    keyIdsBehind(event).some((keyId) => {
      const retirement = retirements.get(keyId);
      return retirement !== undefined && position > retirement;
    })
  );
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
