import {
  earlierWriteOf,
  fail,
  historyUnknown,
  listedWritesOf,
  NO_TASK,
  ok,
  taskStream,
  taskOf,
} from '@countersign/core';
import type { EarlierWrite, JsonObject, Moment, ProposalFacts } from '@countersign/core';
import type { World } from '@countersign/process';
import { loadBystander, loadProposal, type StreamSource } from './proposals.ts';
import type { LogReader } from './reader.ts';
import type { LogWatcher } from './watcher.ts';

interface Context {
  readonly logId: string;
  readonly reader: LogReader;
  readonly watcher?: LogWatcher;
  readonly world: World;
}

/** As `momentReadingOf` gives it. */
type Reading = { readonly earlier: boolean };

/** A proposal's facts, or as much of them as is known before it is recorded. */
export type Asker = Pick<ProposalFacts, 'tokenIds'> & Partial<Pick<ProposalFacts, 'proposalId' | 'undoes'>>;

/** An operator's undo belongs to the task of the write that it reverses. */
export async function findTask(source: StreamSource, asker: Asker): Promise<string | undefined> {
  if (!asker.undoes) return taskOf({ facts: asker });
  const original = await loadProposal(source, asker.undoes);
  return original && findTask(source, original.proposal.facts);
}

/** `taskRevision` is where the task's list ended when it was read. */
export interface LoadedMoment extends Moment {
  readonly taskRevision?: number;
}

async function loadEarlier(
  { logId, reader, watcher }: Context,
  asker: Asker,
): Promise<Omit<LoadedMoment, 'nowMs'>> {
  // One read of the store, after which memory holds every write that anyone has been told of.
  await watcher?.catchUp();
  const source = watcher ?? reader;
  const taskId = await findTask(source, asker);
  if (taskId === undefined) return { earlier: fail(NO_TASK) };
  const { state, head } = await source.fold(taskStream(logId, taskId));
  const listed = listedWritesOf(state, (await reader.trust()).restoreIds.length);
  if (!listed.ok) return { earlier: listed };
  const writes: EarlierWrite[] = [];
  for (const id of listed.value.filter((other) => other !== asker.proposalId)) {
    const { proposal } = await loadBystander(reader, id, source);
    if (!proposal)
      return { earlier: fail(historyUnknown(`The record of the task's write ${id} is damaged.`)) };
    const write = earlierWriteOf(proposal);
    if (write) writes.push(write);
  }
  return { earlier: ok(writes), taskRevision: head?.revision };
}

/** The moment just before a start. It reads nothing unless the action's checks or rules read `earlier`. */
export async function loadMomentOfStart(
  context: Context,
  reading: Reading,
  asker: Asker,
): Promise<LoadedMoment> {
  const history = reading.earlier && (await loadEarlier(context, asker));
  return { nowMs: context.world.nowMs(), ...history };
}

/**
 * The moment for any decision before the start. Writes that are still running are left out: nobody has been told that
 * they are done, and the executor waits for them where they matter.
 */
export async function loadMoment(context: Context, reading: Reading, asker: Asker): Promise<Moment> {
  const { nowMs, earlier } = await loadMomentOfStart(context, reading, asker);
  return {
    nowMs,
    earlier: earlier?.ok ? ok(earlier.value.filter(({ doubt }) => doubt !== 'running')) : earlier,
  };
}

/** What a re-check found, beyond what was shown. */
export interface AtWrite {
  /** Present if the action's checks or rules read `now` or `earlier`. */
  readonly moment?: LoadedMoment;
  /** Present if fields in `recheck` have moved. */
  readonly observed?: JsonObject;
}
