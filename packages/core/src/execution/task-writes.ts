import { hashedId } from '../log/names.ts';
import { streamOf, type Stream, type StreamKind } from '../log/stream.ts';
import { historyUnknown, type EarlierWrite } from '../operation/moment.ts';
import type { UnknownHistory } from '../operation/moment.ts';
import type { Proposal, Status } from '../operation/proposal.ts';
import { fail, ok, type Result } from '../result.ts';

/** Each is loaded whenever `earlier` is read. */
export const MAX_TASK_WRITES = 200;

/** The writes that a task has started, oldest first. Their own streams say what came of them. */
export interface TaskWrites {
  /** Present if the task began while the configuration read `earlier`. Only then are its writes listed. */
  readonly opened?: { readonly restoreCount: number };
  readonly startedIds: readonly string[];
}

export type TaskEvent =
  | { readonly type: 'TaskOpened'; readonly data: { readonly taskId: string; readonly restoreCount: number } }
  /** It is appended with the write's start, so of two writes that were judged on one history only one starts. */
  | { readonly type: 'TaskWriteStarted'; readonly data: { readonly startedId: string } };

export const TASKS: StreamKind<TaskWrites, TaskEvent> = {
  name: 'task',
  signers: { TaskOpened: ['proposer'], TaskWriteStarted: ['executor'] },
  initial: { startedIds: [] },
  evolve({ opened, startedIds }, { type, data, revision }) {
    if (type === 'TaskWriteStarted')
      return { opened, startedIds: [...startedIds.filter((id) => id !== data.startedId), data.startedId] };
    if (opened) throw new Error(`the task was opened again at revision ${revision}`);
    return { opened: { restoreCount: data.restoreCount }, startedIds };
  },
};

export const taskStream = (logId: string, taskId: string): Stream<TaskWrites, TaskEvent> =>
  streamOf(TASKS, hashedId(logId, 'task', taskId));

/** One write past the bound is still listed, which shows that the list is no longer whole. */
export const listWrite = ({ opened, startedIds }: TaskWrites, startedId: string): TaskEvent[] =>
  opened && startedIds.length <= MAX_TASK_WRITES ? [{ type: 'TaskWriteStarted', data: { startedId } }] : [];

export const NO_TASK = historyUnknown(
  'A check or a rule reads `earlier`, but the proposal was not made with the token of a handoff.',
);

export const TOO_MANY_WRITES = historyUnknown(
  `The task has started more than ${MAX_TASK_WRITES} writes, which is all that \`earlier\` holds. Hand off a new task.`,
);

/** The ids of the task's writes, or why some may be missing. `restoreCount` is how often the log has been restored. */
export function listedWritesOf(
  { opened, startedIds }: TaskWrites,
  restoreCount: number,
): Result<readonly string[], UnknownHistory> {
  const anew = (cause: string) => fail(historyUnknown(`${cause} Hand off a new task.`));
  if (!opened) return anew('The task began before the configuration read `earlier`, or its record was lost.');
  if (opened.restoreCount !== restoreCount)
    return anew('The log was restored from a backup since the task began, so writes may be missing.');
  return startedIds.length > MAX_TASK_WRITES ? fail(TOO_MANY_WRITES) : ok(startedIds);
}

/** A listed write that is `approved` may be about to start, since not every store appends both events at once. */
const DOUBTS: Partial<Record<Status, EarlierWrite['doubt']>> = {
  approved: 'running',
  executing: 'running',
  unknown: 'unknown',
};

/** How a listed proposal counts in `earlier`. Undefined if it has had no effect. */
export function earlierWriteOf(proposal: Proposal): EarlierWrite | undefined {
  const { id, status, facts, details, explanation, execution, updatedAtMs } = proposal;
  const doubt = DOUBTS[status];
  if (status !== 'executed' && !doubt) return undefined;
  return {
    id,
    action: facts.action ?? '',
    timeMs: execution?.lastStartedAtMs ?? updatedAtMs,
    targets: details?.review.targets,
    args: details?.review.args,
    result: doubt ? undefined : explanation?.result,
    undoes: facts.undoes,
    doubt,
  };
}
