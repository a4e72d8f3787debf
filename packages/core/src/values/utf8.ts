const STRICT = new TextDecoder('utf-8', { fatal: true });

/**
 * The text of a file or a message, without a leading byte order mark. It throws a `TypeError` for bytes that are
 * not UTF-8, because replacing them would let two different inputs read as the same text.
 */
export const decodeUtf8 = (bytes: Uint8Array): string => STRICT.decode(bytes);
