import { TextDecoder } from 'node:util';
import {
  CHECKPOINTS,
  decodeUtf8,
  fail,
  hashJson,
  InputError,
  isJsonObject,
  lineageOf,
  ok,
} from '@countersign/core';
import type { Keyring, SignedEvent } from '@countersign/core';
import { linesOf } from '@countersign/process';
import type { Entry, ReadEntry, Source } from '../source.ts';
import { entryLineSchema, eventSchema, headerSchema, keyringIn, SEAL, sealLineSchema } from './format.ts';

/** Twice the largest payload that a store takes. */
const MAX_LINE_BYTES = 64 * 1024 * 1024;

interface JsonLine {
  readonly line: number;
  /** Undefined if the line is not JSON in UTF-8. */
  readonly value: unknown;
}

function parseLine(bytes: Uint8Array): unknown {
  try {
    return JSON.parse(decodeUtf8(bytes));
  } catch {
    return undefined;
  }
}

const UTF16_BY_MARK: Readonly<Record<string, string>> = { fffe: 'utf-16le', feff: 'utf-16be' };

/** Windows PowerShell's `>` saves UTF-16, with a byte-order mark. Anything else is passed on as it is. */
async function* asUtf8(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  let start: Buffer | undefined = Buffer.alloc(0);
  let decoder: TextDecoder | undefined;
  for await (let chunk of bytes) {
    if (start) {
      chunk = start = Buffer.concat([start, chunk]);
      if (start.length < 2) continue;
      const encoding = UTF16_BY_MARK[start.toString('hex', 0, 2)];
      [start, decoder] = [undefined, encoding ? new TextDecoder(encoding) : undefined];
    }
    yield decoder ? Buffer.from(decoder.decode(chunk, { stream: true })) : chunk;
  }
  yield start ?? Buffer.from(decoder?.decode() ?? '');
}

/** Skips blank lines. */
export async function* readJsonLines(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<JsonLine, void> {
  let line = 0;
  for await (const content of linesOf(asUtf8(bytes), MAX_LINE_BYTES)) {
    line++;
    if (content.length > MAX_LINE_BYTES) throw new InputError(`Line ${line} is longer than 64 MiB.`);
    const value = parseLine(content);
    if (value !== undefined || content.toString().trim() !== '') yield { line, value };
  }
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
  const entries = async function* (): AsyncGenerator<ReadEntry> {
    for await (const { line, value } of lines) {
      if (exported.seal !== undefined)
        yield fail({ line, message: 'This line comes after the end of the export.' });
      else if (entryLineSchema.safeParse(value).success) yield ok({ ...(value as Entry), line });
      else if (sealLineSchema.safeParse(value).success)
        exported.seal = (value as { seal: SignedEvent | null }).seal;
      else
        yield fail({
          line,
          message: `This line is not ${value === undefined ? 'JSON' : 'a line of an export'}.`,
        });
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
    if (
      lineageOf(event.stream) === CHECKPOINTS.name ||
      (event.type === SEAL.type && event.data.whole === true)
    )
      found = event;
  }
  return found;
}
