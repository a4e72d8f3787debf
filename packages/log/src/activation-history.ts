import {
  activationNumberOf,
  activationRecordStream,
  ACTIVATIONS,
  configurationTextStream,
  IntegrityError,
} from '@countersign/core';
import type {
  ActivationEvent,
  ActivationRecord,
  ConfigurationPart,
  ConfigurationTextEvent,
  PartChange,
  Recorded,
} from '@countersign/core';
import { pace } from '@countersign/process';
import type { LogReader } from './reader.ts';

export interface Activation {
  readonly number: number;
  readonly timeMs: number;
  readonly data: ActivationEvent['data'];
  /** Missing if the first release activated it, or if its record is damaged. */
  readonly record?: ActivationRecord;
}

/** What is kept beside an activation is only for people. Damage to it must hide no activation, and hold back none. */
async function unlessDamaged<Value>(
  reader: LogReader,
  { name }: { readonly name: string },
  read: () => Promise<Value>,
): Promise<Value | undefined> {
  try {
    return (await reader.trust()).setAside.has(name) ? undefined : await read();
  } catch (error) {
    if (error instanceof IntegrityError && error.stream === name) return undefined;
    throw error;
  }
}

async function withRecord(reader: LogReader, event: Recorded<ActivationEvent>): Promise<Activation> {
  const { data, timeMs } = event;
  const stream = data.origin && activationRecordStream(data.origin.recordId);
  const record = stream && (await unlessDamaged(reader, stream, () => reader.load(stream)));
  return { number: activationNumberOf(event), timeMs, data, record: record?.described && record };
}

/** Activations from the one with this number backwards. `next` is the number to go on from, if there are older ones. */
export async function readActivations(
  reader: LogReader,
  { from = Infinity, limit }: { readonly from?: number; readonly limit: number },
): Promise<{ items: Activation[]; next: number | null }> {
  const { head } = await reader.fold(ACTIVATIONS);
  const first = activationNumberOf({ stream: reader.locate(ACTIVATIONS).name, revision: 0 });
  const end = Math.min(from - first, head?.revision ?? -1);
  if (end < 0) return { items: [], next: null };
  const start = Math.max(0, end - limit + 1);
  const items: Activation[] = [];
  for (const event of (await reader.between(ACTIVATIONS, start, end)).toReversed()) {
    items.push(await withRecord(reader, event));
    await pace();
  }
  return { items, next: start > 0 ? first + start - 1 : null };
}

export async function loadActivation(reader: LogReader, number: number): Promise<Activation | undefined> {
  const [found] = (await readActivations(reader, { from: number, limit: 1 })).items;
  return found?.number === number ? found : undefined;
}

/** Undefined unless every one of these events is there with its payload. */
async function readText(
  reader: LogReader,
  { data, record }: Activation,
  revisionsOf: (pieceCount: number) => readonly [from: number, to: number],
): Promise<ConfigurationTextEvent['payload'][] | undefined> {
  if (!data.origin || !record?.described) return undefined;
  const stream = configurationTextStream(data.origin.recordId);
  const [from, to] = revisionsOf(record.described.pieceCount);
  return unlessDamaged(reader, stream, async () => {
    const payloads = [];
    for (const head of await reader.between(stream, from, to)) {
      const { payload } = await reader.cited(stream, head);
      if (!payload) return undefined;
      payloads.push(payload);
      await pace();
    }
    return payloads.length === to - from + 1 ? payloads : undefined;
  });
}

/** The comparison was bounded when it was recorded, so this costs the same however large the configuration is. */
export const loadChanges = async (
  reader: LogReader,
  activation: Activation,
): Promise<PartChange[] | undefined> =>
  (await readText(reader, activation, () => [0, 0]))?.flatMap((payload) =>
    'changes' in payload ? payload.changes : [],
  );

/** The whole text. Only the next activation reads it. */
export const loadParts = async (
  reader: LogReader,
  activation: Activation,
): Promise<ConfigurationPart[] | undefined> =>
  (await readText(reader, activation, (pieceCount) => [1, pieceCount]))?.flatMap((payload) =>
    'parts' in payload ? payload.parts : [],
  );
