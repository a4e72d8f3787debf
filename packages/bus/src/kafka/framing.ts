import type { Schema, Type } from 'avsc';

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

export interface Framing<T> {
  encode(value: T): Buffer;
  /** Throws only `UnreadableMessageError`. */
  decode(bytes: Uint8Array): T;
}

/** Avro's single-object encoding. It writes the first schema and reads all of them as the first. */
export async function loadFraming<T>(newest: object, ...older: object[]): Promise<Framing<T>> {
  const { default: avro } = await import('avsc');
  const compile = (schema: object) => avro.Type.forSchema(schema as Schema, { wrapUnions: false });
  const headerOf = (type: Type) => Buffer.concat([MARKER, fingerprint(JSON.stringify(type.schema()))]);
  const reader = compile(newest);
  const header = headerOf(reader);
  const versions = [reader, ...older.map(compile)].map((writer) => ({
    writer,
    header: headerOf(writer),
    resolver: reader.createResolver(writer),
  }));

  function decode(view: Uint8Array): T {
    const bytes = Buffer.from(view.buffer, view.byteOffset, view.byteLength);
    if (bytes.length < HEADER_BYTES || !bytes.subarray(0, MARKER.length).equals(MARKER)) {
      throw new UnreadableMessageError('it is not in the single-object encoding of Avro');
    }
    const version = versions.find(({ header }) => header.equals(bytes.subarray(0, HEADER_BYTES)));
    if (!version) throw new UnreadableMessageError(`its fingerprint is not one of ${reader.name ?? ''}`);
    const { writer, resolver } = version;
    const body = bytes.subarray(HEADER_BYTES);
    try {
      // Decoding replaces invalid UTF-8 silently, which would alter signed text. Encoding again shows it.
      if (writer.toBuffer(writer.fromBuffer(body)).equals(body)) {
        return { ...(reader.fromBuffer(body, resolver) as T) };
      }
    } catch {
      // The library's error may quote the message.
    }
    throw new UnreadableMessageError('its body does not fit its schema');
  }

  return { encode: (value) => Buffer.concat([header, reader.toBuffer(value)]), decode };
}
