// How typed words find a proposal. Each proposal has one text in the forms below, and a search looks for pieces of it.
// So both databases answer alike, and neither needs an index that would hold private text.
import type { ProposalFilter } from './port.ts';

/** Each word of a search is a condition of its own, and a statement can have only so many. */
export const MAX_SEARCH_LENGTH = 500;

/** Accents and invisible characters, which nobody should have to type. */
const IGNORED = /[\u0300-\u036f\p{Cf}]/gu;
/** Symbols, and the scripts that put no spaces between words. Each such character is a word. */
const UNSPACED = /[\p{So}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const BETWEEN_WORDS = /[^\p{L}\p{N}\p{M}\p{So}]+/gu;
/** As in `INV1172` or `30eur`. A word that mixes them further is a hash or the like, and stays whole. */
const FIRST_OF_TWO_WORDS = / (?:[^\d ]+(?=\d+ )|\d+(?=[^\d ]+ ))/g;
const NOT_ASCII = /[^ -~]/;

/** Every write of a row runs this, and most text needs none of Unicode's slower rules. */
const separated = (text: string) =>
  NOT_ASCII.test(text)
    ? text
        .normalize('NFKD')
        .replace(IGNORED, '')
        .toLowerCase()
        .replace(UNSPACED, ' $& ')
        .replace(BETWEEN_WORDS, ' ')
    : text.toLowerCase().replace(/[^a-z0-9]+/g, ' ');

/** The words of a text in lower case, with one space on both sides of each. */
const spaced = (text: string): string => separated(` ${text} `).replace(FIRST_OF_TWO_WORDS, '$& ');

export const hasWords = (text: string): boolean => spaced(text) !== ' ';

const nameForm = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}@.+'-]/gu, '_');

/** Each form has its own separator, so that a piece of one is never found in another. */
export const searchable = {
  text: spaced,
  target: (target: string): string => spaced(target).replaceAll(' ', '/'),
  person: (name: string): string => `<${nameForm(name)}>`,
  id: (id: string): string => `#${id}#`,
};

/** A word is found by its beginning, and a number only whole: order 117 is not order 1172. */
function phraseOf(text: string, separator: string): string[] {
  if (!hasWords(text)) return [];
  const words = spaced(text);
  return [(/ \d+ $/.test(words) ? words : words.trimEnd()).replaceAll(' ', separator)];
}

/** An id may come inside a link, and eight of its first characters are enough. */
function idPiecesIn(term: string): string[] {
  const [whole] = /[0-9a-f]{24}-\d+/.exec(term) ?? [];
  if (whole) return [searchable.id(whole)];
  const [, beginning] = /^#?([0-9a-f]{8,24})-?$/.exec(term) ?? [];
  return beginning ? [`#${beginning}`] : [];
}

function piecesOfText(text: string): string[][] {
  const terms = [...new Set(text.toLowerCase().split(/\s+/))].filter(hasWords);
  return terms.length === 0 ? [[]] : terms.map((term) => [...phraseOf(term, ' '), ...idPiecesIn(term)]);
}

/** A proposal matches if its text holds a piece from every list. */
export const piecesToFind = ({ text, inTarget, person }: ProposalFilter): string[][] => [
  ...(text === undefined ? [] : piecesOfText(text)),
  ...(inTarget === undefined ? [] : [phraseOf(inTarget, '/')]),
  ...(person === undefined ? [] : [[searchable.person(person), `<${nameForm(person)}@`]]),
];
