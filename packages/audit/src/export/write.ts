import {
  EMPTY_TALLY,
  extendTally,
  hashJson,
  hashUnverified,
  signEvent,
  type SigningKey,
} from '@countersign/core';
import type { LogReader } from '@countersign/log';
import type { World } from '@countersign/process';
import { sourceOfLog, type Selection } from '../filter.ts';
import { EXPORT_FORMAT, listKeys, SEAL } from './format.ts';

interface Exporter {
  readonly reader: LogReader;
  /** Without one, the export ends unsealed. */
  readonly key: SigningKey | undefined;
  readonly world: World;
}

/** The lines of an export. Events go out unchecked, since a log that was tampered with is evidence too. */
export async function* exportLog(
  { reader, key, world }: Exporter,
  selection: Selection,
): AsyncGenerator<object> {
  const { keyring, isWhole, hasPayloads, entries } = sourceOfLog(reader, selection);
  const { logId } = keyring;
  const filter = isWhole ? null : selection.filter;
  const header = {
    countersignExport: EXPORT_FORMAT,
    logId,
    keys: listKeys(keyring),
    filter,
    payloads: hasPayloads,
  };
  yield header;

  let tally = EMPTY_TALLY;
  for await (const entry of entries) {
    // A damaged payload cannot be written out, and its event then shows as missing one.
    if (!entry.ok) continue;
    tally = extendTally(tally, hashUnverified(entry.value.event));
    yield entry.value;
  }
  // A server still lists the events of a deleted stream, and a log that was rolled back looks whole.
  const { lost, lostStreams } = await reader.findEveryLoss();
  const losses = { ...(lost !== undefined && { lost }), ...(lostStreams.length > 0 && { lostStreams }) };
  const data = { ...tally, whole: isWhole, headerHash: hashJson(header), ...losses };
  const draft = { ...SEAL, logId, data, after: undefined, id: world.randomUuid(), timeMs: world.nowMs() };
  yield { seal: key ? signEvent(draft, key).stored.event : null };
}
