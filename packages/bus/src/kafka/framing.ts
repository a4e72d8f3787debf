import { isUtf8 } from 'node:buffer';
import type { Schema } from 'avsc';

const MARKER = Buffer.from([0xc3, 0x01]);
const HEADER_BYTES = 10;
const CRC_64_AVRO = 0xc15d213aa4d7a795n;

/** A message that can never be used. The text goes on the dead-letter topic, so it must not quote the message. */
export class UnreadableMessageError extends Error {
  override readonly name = 'UnreadableMessageError';
}

/** CRC-64-AVRO of a schema's Parsing Canonical Form, little-endian. `avsc` offers only digests such as MD5. */
export function fingerprint(canonicalForm: string): Buffer {
  let crc = CRC_64_AVRO;
  for (const byte of Buffer.from(canonicalForm)) {
    crc ^= BigInt(byte);
    for (let bit = 0; bit < 8; bit++) crc = (crc >> 1n) ^ (crc & 1n ? CRC_64_AVRO : 0n);
  }
  const bytes = Buffer.alloc(8);
  bytes.writeBigUInt64LE(crc);
  return bytes;
}

interface Framing<T> {
  encode(value: T): Buffer;
  /** Throws only `UnreadableMessageError`. */
  decode(bytes: Uint8Array): T;
}

interface RecordSchema {
  readonly name: string;
  readonly fields: readonly { readonly name: string; readonly type: string | readonly string[] }[];
}

/** Avro writes a string as it writes bytes, so a schema with bytes in place of strings reads the same messages. */
function withStringsAsBytes(schema: RecordSchema): RecordSchema {
  const asBytes = (type: string) => (type === 'string' ? 'bytes' : type);
  const fields = schema.fields.map(({ name, type }) => ({
    name,
    type: typeof type === 'string' ? asBytes(type) : type.map(asBytes),
  }));
  return { ...schema, fields };
}

/** Avro's single-object encoding, for a record whose fields are primitive types or unions of them. */
export async function loadFraming<T>(schema: RecordSchema): Promise<Framing<T>> {
  const { default: avro } = await import('avsc');
  const compile = (record: RecordSchema) => avro.Type.forSchema(record as Schema, { wrapUnions: false });
  const writer = compile(schema);
  const header = Buffer.concat([MARKER, fingerprint(JSON.stringify(writer.schema()))]);
  // `avsc` silently replaces invalid UTF-8, which would alter signed text. So we decode the strings ourselves.
  const reader = compile(withStringsAsBytes(schema));
  const textFields = schema.fields.filter(({ type }) => [type].flat().includes('string'));

  function readBody(body: Buffer): T {
    const record = { ...(reader.fromBuffer(body) as Record<string, unknown>) };
    for (const { name } of textFields) {
      const value = record[name];
      if (!Buffer.isBuffer(value)) continue;
      if (!isUtf8(value)) throw new TypeError(`${name} is not UTF-8.`);
      record[name] = value.toString();
    }
    return record as T;
  }

  function decode(view: Uint8Array): T {
    const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
    if (bytes.length < HEADER_BYTES || !bytes.subarray(0, MARKER.length).equals(MARKER)) {
      throw new UnreadableMessageError('it is not in the single-object encoding of Avro');
    }
    if (!header.equals(bytes.subarray(0, HEADER_BYTES)))
      throw new UnreadableMessageError(`its fingerprint is not one of ${schema.name}`);
    try {
      return readBody(bytes.subarray(HEADER_BYTES));
    } catch {
      // The library's error may quote the message.
      throw new UnreadableMessageError('its body does not fit its schema');
    }
  }

  return { encode: (value) => Buffer.concat([header, writer.toBuffer(value)]), decode };
}
