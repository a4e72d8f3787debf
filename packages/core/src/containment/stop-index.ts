import { Map as PersistentMap } from 'immutable';
import { NAME_FOLDS } from '../targets/target.ts';
import type { StopScope, Write } from './stop-scope.ts';

/**
 * The ids of the active stops, by the one task or target that each names. A breaker may set any number of such stops,
 * and a write must not be compared with them all.
 */
export type StopIndex = PersistentMap<string, readonly string[]>;

export const EMPTY_STOP_INDEX: StopIndex = PersistentMap();

const ANY_WRITE = '';

const taskKey = (task: string) => `task ${task}`;
const targetKeys = (target: string) => NAME_FOLDS.map((fold) => `target ${fold(target)}`);

function keysOf({ task, target, exact }: StopScope): string[] {
  if (task !== undefined) return [taskKey(task)];
  return target !== undefined && (exact ?? !target.includes('*'))
    ? [...new Set(targetKeys(target))]
    : [ANY_WRITE];
}

export const indexStop = (index: StopIndex, stopId: string, scope: StopScope): StopIndex =>
  keysOf(scope).reduce((next, key) => next.set(key, [...(next.get(key) ?? []), stopId]), index);

export const unindexStop = (index: StopIndex, stopId: string, scope: StopScope): StopIndex =>
  keysOf(scope).reduce((next, key) => {
    const others = (next.get(key) ?? []).filter((id) => id !== stopId);
    return others.length > 0 ? next.set(key, others) : next.delete(key);
  }, index);

/** Every stop that may cover the write is among these. */
export function stopIdsNear(
  index: StopIndex,
  { handoffs, targets }: Pick<Write, 'handoffs' | 'targets'>,
): string[] {
  if (index.isEmpty()) return [];
  const keys = [ANY_WRITE, ...handoffs.map(taskKey), ...targets.flatMap(targetKeys)];
  return [...new Set(keys.flatMap((key) => index.get(key) ?? []))];
}
