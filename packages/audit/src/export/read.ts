import {
  CHECKPOINTS,
  hashJson,
  InputError,
  isJsonObject,
  type Keyring,
  type SignedEvent,
} from '@countersign/core';
import type { Damage, Entry, Source } from '../source.ts';
import { entryLineSchema, eventSchema, headerSchema, keyringIn, SEAL, sealLineSchema } from './format.ts';

/** Twice the largest payload that a store takes. */
const MAX_LINE_LENGTH = 64 * 1024 * 1024;

export interface JsonLine {
  readonly line: number;
  /** Undefined if the line is not JSON. */
  readonly value: unknown;
}

function parseLine(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** `readline` will not do: it has no bound, and in newer Node it also breaks lines at U+2028. */
export async function* readJsonLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<JsonLine, void> {
  const decoder = new TextDecoder();
  let [line, partial] = [1, ''];
  for await (const chunk of bytes) {
    const [first = '', ...others] = decoder.decode(chunk, { stream: true }).split('\n');
    partial += first;
    for (const next of others) {
      if (partial.trim()) yield { line, value: parseLine(partial) };
      [line, partial] = [line + 1, next];
    }
    if (partial.length > MAX_LINE_LENGTH) throw new InputError(`Line ${line} is longer than 64 MiB.`);
  }
  if (partial.trim()) yield { line, value: parseLine(partial) };
}

/** Without `trusted`, the source's keyring is the one that the export itself carries, and it never verifies. */
export async function sourceOfExport(bytes: AsyncIterable<Uint8Array>, trusted?: Keyring): Promise<Source> {
  const lines = readJsonLines(bytes);
  const { data: header } = headerSchema.safeParse((await lines.next()).value?.value);
  if (!header)
    throw new InputError('Line 1 is not the header of an export that this version of Countersign reads.');
  if (trusted && trusted.logId !== header.logId) {
    throw new InputError(
      `This export is of log ${header.logId}, but the trusted keys are those of log ${trusted.logId}. Pass its own keyring with --keys.`,
    );
  }
  const exported: Source['exported'] = { headerHash: hashJson(header) };
  const entries = async function* (): AsyncGenerator<Entry | Damage> {
    for await (const { line, value } of lines) {
      if (exported.seal !== undefined) yield { line, damage: 'This line comes after the end of the export.' };
      else if (entryLineSchema.safeParse(value).success) yield { ...(value as Entry), line };
      else if (sealLineSchema.safeParse(value).success)
        exported.seal = (value as { seal: SignedEvent | null }).seal;
      else
        yield { line, damage: `This line is not ${value === undefined ? 'JSON' : 'a line of an export'}.` };
    }
  };
  const keyring = trusted ?? keyringIn(header);
  return {
    keyring,
    vouchesForItself: !trusted,
    isWhole: header.filter === null,
    hasPayloads: header.payloads,
    exported,
    entries: entries(),
  };
}

/** The last checkpoint in a file: a saved one, or the seal of a whole export. */
export async function findCheckpointIn(bytes: AsyncIterable<Uint8Array>): Promise<SignedEvent | undefined> {
  let found: SignedEvent | undefined;
  for await (const { value } of readJsonLines(bytes)) {
    const candidate = isJsonObject(value) ? (value.seal ?? value.event ?? value) : undefined;
    if (!eventSchema.safeParse(candidate).success) continue;
    const event = candidate as unknown as SignedEvent;
    if (event.stream === CHECKPOINTS.name || (event.type === SEAL.type && event.data.whole === true))
      found = event;
  }
  return found;
}
