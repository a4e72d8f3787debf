// What checks and rules know beyond the proposal: the time, and what its task has done.
import { fail, ok, type Result } from '../result.ts';
import type { Json, JsonObject } from '../values/json.ts';

/** Checks and rules are judged once for each way in which the writes in doubt may have ended. */
const MAX_WRITES_IN_DOUBT = 4;

/** A write of the same task that took effect, or may have. */
export interface EarlierWrite {
  readonly id: string;
  readonly action: string;
  readonly timeMs: number;
  /** These three are missing once erased, so that a rule which needs them throws. */
  readonly targets?: readonly string[];
  readonly args?: JsonObject;
  readonly result?: Json;
  readonly undoes?: string | null;
  /** Present unless it is known to have taken effect. */
  readonly doubt?: 'running' | 'unknown';
}

/** Why `earlier` cannot be told. A proposal whose checks or rules reach it is denied with this. */
export interface UnknownHistory {
  readonly code: string;
  readonly message: string;
  readonly detail?: string;
}

export interface Moment {
  readonly nowMs: number;
  /** Oldest first. It is loaded only for an action whose checks or rules read it. */
  readonly earlier?: Result<readonly EarlierWrite[], UnknownHistory>;
}

/** A moment as a decision records it. It names the writes and copies nothing from them, so each is erased alone. */
export interface RecordedMoment {
  readonly nowMs: number;
  readonly earlier?: readonly string[];
  readonly inDoubt?: readonly string[];
}

export const EARLIER_UNRESOLVED: UnknownHistory = {
  code: 'earlier_unresolved',
  message: 'This depends on an earlier write of this task, whose outcome is not known yet.',
};

export const historyUnknown = (detail: string): UnknownHistory => ({
  code: 'earlier_unknown',
  message:
    'This depends on what the task has done so far, and that is not known. Nothing was done. Tell an operator.',
  detail,
});

export const writesBefore = ({ earlier }: Moment): readonly EarlierWrite[] =>
  earlier?.ok ? earlier.value : [];

export function recordOfMoment(moment: Moment): RecordedMoment {
  const idsOf = (isInDoubt: boolean) =>
    writesBefore(moment).flatMap(({ id, doubt }) => ((doubt !== undefined) === isInDoubt ? [id] : []));
  const inDoubt = idsOf(true);
  return {
    nowMs: moment.nowMs,
    ...(moment.earlier?.ok && { earlier: idsOf(false) }),
    ...(inDoubt.length > 0 && { inDoubt }),
  };
}

/** The moment as it will be once these writes have run too. A plan's step is judged after the steps before it. */
export const momentAfter = (moment: Moment, writes: readonly EarlierWrite[]): Moment =>
  moment.earlier?.ok ? { nowMs: moment.nowMs, earlier: ok([...moment.earlier.value, ...writes]) } : moment;

/** A write and its undo cancel out. An undo is the operator's, so it is never listed itself. */
function stillInEffect(writes: readonly EarlierWrite[]): EarlierWrite[] {
  const isInEffect = ({ id }: EarlierWrite): boolean =>
    !writes.some((other) => other.undoes === id && isInEffect(other));
  return writes.filter((write) => !write.undoes && isInEffect(write));
}

/**
 * One moment for each way in which the writes in doubt may have ended. Counting them would let "only after" pass, and
 * leaving them out would let "at most one" pass, so a proposal must pass in all.
 */
export function possibleMoments(moment: Moment): Moment[] {
  const { nowMs, earlier } = moment;
  if (!earlier?.ok) return [moment];
  if (earlier.value.filter(({ doubt }) => doubt).length > MAX_WRITES_IN_DOUBT)
    return [{ nowMs, earlier: fail(EARLIER_UNRESOLVED) }];
  let histories: EarlierWrite[][] = [[]];
  for (const write of earlier.value)
    histories = histories.flatMap((before) => [...(write.doubt ? [before] : []), [...before, write]]);
  return histories.map((writes) => ({ nowMs, earlier: ok(stillInEffect(writes)) }));
}
