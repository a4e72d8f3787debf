import {
  ifDamaged,
  operationIdOfStream,
  operationStream,
  type IntegrityError,
  type Operation,
} from '@countersign/core';
import type { Folded } from '@countersign/log';
import type { LogEntry } from '@countersign/store';
import type { Breathe, ViewContext } from '@countersign/views';

/** An operation may hold many megabytes. So only a few are loaded at once, and they are written out as they add up. */
const LOADS_AT_ONCE = 8;
const MAX_UNWRITTEN_BYTES = 4 * 1024 * 1024;

export interface Changes {
  /** The latest revision of each operation that changed. */
  readonly revisions: Map<string, number>;
  hasErasure: boolean;
}

export interface Changed {
  readonly operation: Operation;
  readonly revision: number;
}

interface Index {
  /** How far each operation's stream has been indexed, or -1. */
  revisionsOf(operationIds: readonly string[]): Promise<number[]>;
  write(operations: readonly Changed[]): Promise<void>;
}

export function summariseChanges(
  entries: readonly LogEntry[],
  changes: Changes = { revisions: new Map(), hasErasure: false },
): Changes {
  const { revisions } = changes;
  for (const { event } of entries) {
    const operationId = operationIdOfStream(event.stream);
    if (operationId) revisions.set(operationId, Math.max(event.revision, revisions.get(operationId) ?? 0));
    changes.hasErasure ||= event.type === 'PayloadsErased';
  }
  return changes;
}

/** If the stream is damaged, this logs that and returns undefined, and the operation's rows stay as they are. */
function foldIfTrusted({ reader, logger }: ViewContext, operationId: string) {
  const note = (err: IntegrityError) => {
    logger.error({ operationId, err }, 'This operation cannot be trusted, and nothing will act on it.');
    return undefined;
  };
  return reader.fold(operationStream(operationId)).catch(ifDamaged(note));
}

/**
 * Gives the changed operations that are still to be written. They come only from verified streams, so that no forged
 * event can take a write out of a stop's or an incident's list.
 */
export async function loadChanged(
  context: ViewContext,
  index: Index,
  { revisions }: Changes,
  breathe: Breathe,
): Promise<Changed[]> {
  const unwritten: Changed[] = [];
  const keep = ({ state, head }: Folded<Operation>) =>
    head && unwritten.push({ operation: state, revision: head.revision });
  const missing = [...revisions].filter(([operationId, revision]) => {
    const known = context.reader.remembered(operationStream(operationId));
    if (!known?.end || known.end.revision < revision) return true;
    keep(known);
    return false;
  });
  // A load gives the whole stream, so an earlier batch may have indexed these events already.
  const indexed =
    missing.length > 0 ? await index.revisionsOf(missing.map(([operationId]) => operationId)) : [];
  const toLoad = missing.flatMap(([operationId, revision], place) =>
    (indexed[place] ?? -1) < revision ? operationId : [],
  );
  for (let start = 0, bytes = 0; start < toLoad.length; start += LOADS_AT_ONCE) {
    const loading = toLoad.slice(start, start + LOADS_AT_ONCE).map((id) => foldIfTrusted(context, id));
    for (const folded of await Promise.all(loading)) {
      if (folded) keep(folded);
      bytes += folded?.size ?? 0;
    }
    if (bytes > MAX_UNWRITTEN_BYTES) {
      await index.write(unwritten.splice(0));
      bytes = 0;
    }
    await breathe();
  }
  return unwritten;
}
