// Which texts a target may take for one name. Nothing here changes a value that is sent.

const UUID = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;
/** PostgreSQL, .NET and Python also read a UUID without hyphens, in braces or as a URN. */
const UUID_IN_ANY_SPELLING =
  /(?:urn:uuid:)?(?:\{((?:[\da-f]{4}-?){7}[\da-f]{4})\}|(?<![\da-z])((?:[\da-f]{4}-?){7}[\da-f]{4})(?![\da-z]))/gi;

export const isUuid = (text: string): boolean => text.length === 36 && UUID.test(text);

/** Unicode's composed form, with each UUID in small letters and with hyphens. */
export const usualSpelling = (text: string): string =>
  text.normalize('NFC').replace(UUID_IN_ANY_SPELLING, (_, inBraces?: string, bare?: string) =>
    (inBraces ?? bare ?? '')
      .toLowerCase()
      .replaceAll('-', '')
      .replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-'),
  );

/**
 * Equal for texts that differ only in case or Unicode form. Going down and then up joins all that Go and .NET
 * join: the Kelvin sign and `k`, the long `ſ` and `s`, and the Turkish `İ` and `ı` and `i`.
 */
export const foldCase = (text: string): string =>
  /^[ -~]*$/.test(text)
    ? text.toUpperCase()
    : text.normalize('NFC').replaceAll('İ', 'i').toLowerCase().toUpperCase().normalize('NFC');

/**
 * Gives the same text for all names that some target might treat as one. Use it to hold a write back, never to let
 * one through.
 */
export const foldName = (name: string): string => foldCase(usualSpelling(name));

/** Try both folds when matching a pattern. A pattern that ends inside a UUID matches only under `foldCase`. */
export const NAME_FOLDS = [foldCase, foldName];
