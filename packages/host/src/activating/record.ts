import { userInfo } from 'node:os';
import type { Configuration } from '@countersign/config';
import { activationRecordStream, configurationTextStream, explainActivation } from '@countersign/core';
import type { Activator, ConfigurationPart, Impact, Names, Occasion } from '@countersign/core';
import { loadParts, readActivations, type Activation, type Journal, type LogReader } from '@countersign/log';
import { pace, randomHex, REAL_WORLD } from '@countersign/process';
import { compareParts } from './changes.ts';
import { MAX_PART_LENGTH, partsOf } from './parts.ts';
import { silencedChannels } from './silenced.ts';

const FIRST_PATHS = 5;

/** A log, with the admin's journal. */
export interface AdminLog {
  readonly reader: LogReader;
  readonly names: Names;
  readonly journal: Journal;
}

/** What `--by` and `--reason` said, and what led to the activation. */
export interface Statement {
  readonly by?: string;
  readonly reason?: string;
  readonly occasion: Occasion;
}

function accountName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under an id that has no name.
    return `uid ${process.getuid?.() ?? 'unknown'}`;
  }
}

export const activatorOf = ({ by }: Statement): Activator => ({ stated: by ?? null, account: accountName() });

export const lastActivation = async (reader: LogReader): Promise<Activation | undefined> =>
  (await readActivations(reader, { limit: 1 })).items[0];

/** No event is so large that reading it, as an audit does, holds up other work. */
function piecesOf(parts: readonly ConfigurationPart[]): ConfigurationPart[][] {
  const pieces: ConfigurationPart[][] = [];
  let length = Infinity;
  for (const part of parts) {
    if (length >= MAX_PART_LENGTH) [length] = [0, pieces.push([])];
    pieces.at(-1)?.push(part);
    length += part[0].length + part[1].length;
  }
  return pieces;
}

/** Records the text of `next`, how it differs from what is active, and why. Returns the id that its activation is to name. */
export async function recordChange(
  { reader, journal, names }: AdminLog,
  previous: Activation | undefined,
  next: Configuration,
  { reason }: Statement,
): Promise<string> {
  const [before, after] = [previous && (await loadParts(reader, previous)), await partsOf(next, names)];
  const { changes, changeCount } = await compareParts(before ?? [], after);
  const recordId = randomHex(REAL_WORLD).slice(0, 24);
  const [text, pieces] = [configurationTextStream(recordId), piecesOf(after)];
  await journal.record(text, () => [
    { type: 'ConfigurationCompared', data: {}, payload: { changes } } as const,
  ]);
  for (const parts of pieces) {
    await journal.record(text, () => [{ type: 'ConfigurationKept', data: {}, payload: { parts } } as const]);
    await pace();
  }
  const baseline = before ? 'previous' : previous ? 'unkept' : 'none';
  const silenced = silencedChannels(before ?? [], after);
  await journal.record(activationRecordStream(recordId), () => [
    {
      type: 'ActivationDescribed',
      data: { baseline, changeCount, pieceCount: pieces.length, ...(silenced.length > 0 && { silenced }) },
      payload: { reason: reason ?? null, firstPaths: changes.slice(0, FIRST_PATHS).map(({ path }) => path) },
    } as const,
  ]);
  return recordId;
}

/** The impact is worked out after the activation, so that an urgent change never waits for it. */
export async function recordImpact({ journal }: AdminLog, recordId: string, data: Impact): Promise<void> {
  await journal.record(activationRecordStream(recordId), ({ impact }) =>
    impact ? [] : [{ type: 'ActivationSimulated', data } as const],
  );
}

/** Gives the last activation a reason, if it has none. Returns whether it did. */
export async function explainLastActivation(
  { reader, journal }: AdminLog,
  statement: Statement,
): Promise<boolean> {
  const last = await lastActivation(reader);
  const { reason } = statement;
  if (!last?.data.origin || !last.record || reason === undefined) return false;
  const { decided } = await journal.recordWith(
    activationRecordStream(last.data.origin.recordId),
    (record) => Promise.resolve(record),
    (record) => ({ events: explainActivation(record, activatorOf(statement), reason) }),
  );
  return decided.events.length > 0;
}
