import { isDefinedAsShown, variablesFor, type Configuration } from '@countersign/config';
import { operationStream, undoabilityOf, undoOperationIdFor } from '@countersign/core';
import type { JsonObject, Operation, Proposal } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import { undoArgsOf } from './undo.ts';

interface Context {
  readonly logId: string;
  readonly reader: LogReader;
}

type Scrub = (value: JsonObject) => JsonObject;

/**
 * Works out an undo's arguments from the record. No executor has stored them for a write that an operator confirmed.
 */
function undoArgsFromRecord({ actions }: Configuration, { details }: Proposal, scrub: Scrub) {
  const shown = details?.review.action;
  const action = actions.get(shown?.name ?? '');
  if (!details || !shown || !action || !isDefinedAsShown(action, shown.definitionHash)) return undefined;
  try {
    const variables = variablesFor(action, details.review);
    return undoArgsOf({ scrub }, action, details.review, { variables, isAsRecorded: true });
  } catch {
    return undefined;
  }
}

const loadUndos = ({ logId, reader }: Context, { id }: Proposal) =>
  reader.load(operationStream(undoOperationIdFor(logId, id)));

/**
 * If a write's undo was itself undone, the write is back in effect through that second undo, which is then the one to
 * reverse.
 */
async function writeInEffectOf(
  context: Context,
  write: Proposal,
): Promise<{ write: Proposal; undos: Operation }> {
  const undos = await loadUndos(context, write);
  const undo = undos.at(-1);
  const redo = undo?.status === 'executed' ? (await loadUndos(context, undo)).at(-1) : undefined;
  return redo?.status === 'executed' ? writeInEffectOf(context, redo) : { write, undos };
}

/**
 * Loads what `undoabilityOf` needs, and asks it. `write` is the proposal that an undo would reverse, and `undos` are
 * the proposals that have tried. A service that holds no credentials has no `scrub` to find them with.
 */
export async function loadUndoability(
  context: Context,
  configuration: Configuration,
  named: Proposal,
  scrub: Scrub = (value) => value,
) {
  const { write, undos } =
    named.status === 'executed' ? await writeInEffectOf(context, named) : { write: named, undos: [] };
  const argsFromRecord = write.explanation?.undoArgs
    ? undefined
    : undoArgsFromRecord(configuration, write, scrub);
  const facts = { write, latestUndo: undos.at(-1), argsFromRecord, actions: configuration.actions };
  return { write, undos, undoability: undoabilityOf(facts) };
}
