import { domainToASCII, domainToUnicode } from 'node:url';

const MAX_HOSTNAME_CHARS = 253;
const LABEL = /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/;
const LETTERS_AND_DIGITS = /^[\p{Ll}\p{Lo}\p{Lm}\p{Nd}][\p{Ll}\p{Lo}\p{Lm}\p{Mn}\p{Mc}\p{Nd}-]*(?<!-)$/u;
/** The letters and marks that RFC 5892 forbids by name, and the two sets of Arabic digits together. */
const FORBIDDEN = /[\u0640\u07fa\u3031-\u3035\u303b]|\u302e|\u302f|^(?=.*[\u0660-\u0669]).*[\u06f0-\u06f9]/u;

/** Browsers take more than IDNA does. Punctuation that IDNA allows only in some contexts is refused in all. */
function isInternational(label: string): boolean {
  const text = domainToUnicode(label);
  return (
    LETTERS_AND_DIGITS.test(text) &&
    !FORBIDDEN.test(text) &&
    !/^..--/u.test(text) &&
    domainToASCII(text) === label
  );
}

/** A final dot is refused, since it would give one host a second name. */
export const isHostname = (text: string): boolean =>
  text.length <= MAX_HOSTNAME_CHARS &&
  /^\p{ASCII}+$/u.test(text) &&
  text
    .toLowerCase()
    .split('.')
    .every((label) => LABEL.test(label) && (!label.startsWith('xn--') || isInternational(label)));

/** Browsers map many spellings to one name. Only that one, or its `xn--` form, is taken. */
export function isInternationalHostname(text: string): boolean {
  if (isHostname(text)) return true;
  const ascii = domainToASCII(text);
  return isHostname(ascii) && domainToUnicode(ascii) === text;
}
