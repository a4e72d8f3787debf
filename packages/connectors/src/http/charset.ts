import { InputError } from '@countersign/core';

const charsetOf = (contentType = ''): string =>
  /;\s*charset\s*=\s*"?([^\s;"]+)/i.exec(contentType)?.[1] ?? 'utf-8';

/** Throws for a charset that is not known. Lenient decoding would give different states one text, and hide drift. */
function decoderFor(charset: string): (bytes: Uint8Array) => string {
  const decoder = new TextDecoder(charset, { fatal: true, ignoreBOM: true });
  if (decoder.encoding === 'utf-8') return (bytes) => decoder.decode(bytes);
  // Unless it streams, Node 20 reads windows-1252 as Latin-1, and so loses the euro sign and the quotation marks.
  return (bytes) => decoder.decode(bytes, { stream: true }) + decoder.decode();
}

/** The text of a body in the charset that it declares, or else UTF-8. Undefined if it is not such text. */
export function decodeText(bytes: Uint8Array, contentType: string | undefined): string | undefined {
  try {
    return decoderFor(charsetOf(contentType))(bytes);
  } catch {
    return undefined;
  }
}

/** Text in the charset that the request declares: UTF-8, or the characters that another spells in one byte. */
export function encodeText(text: string, contentType: string): Buffer {
  const inUtf8 = Buffer.from(text);
  const charset = charsetOf(contentType);
  if (/^utf-?8$/i.test(charset) || decodeText(inUtf8, contentType) === text) return inUtf8;
  const byteOf = new Map(
    Array.from({ length: 256 }, (_, byte) => [decodeText(Uint8Array.of(byte), contentType), byte]),
  );
  const bytes = Buffer.from(Array.from(text, (character) => byteOf.get(character) ?? 0));
  if (decodeText(bytes, contentType) !== text) throw new InputError(`The body cannot be sent as ${charset}.`);
  return bytes;
}
