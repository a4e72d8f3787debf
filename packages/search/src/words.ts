// How typed words find a proposal. Each proposal has one text in the forms below, and a search looks for pieces of it.
// So both databases answer alike, and neither needs an index that would hold private text.
import type { ProposalFilter } from './port.ts';

/** Each word of a search is a condition of its own, and a statement can have only so many. */
export const MAX_SEARCH_LENGTH = 500;

/** Accents and invisible characters, which nobody should have to type. */
const IGNORED = /[\u0300-\u036f\p{Cf}]/gu;
/** Symbols, and the scripts that put no spaces between words. Each such character is a word. */
const UNSPACED = /[\p{So}\p{sc=Han}\p{sc=Hira}\p{sc=Kana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/gu;
const WORD = /[\p{L}\p{N}\p{M}\p{So}]+/gu;
/** As in `INV1172` or `30eur`. A word that mixes them further is a hash or the like, and stays whole. */
const LETTERS_AND_NUMBER = /^(\D+)(\d+)$|^(\d+)(\D+)$/;

function wordsIn(text: string): string[] {
  const plain = text.normalize('NFKD').replace(IGNORED, '').toLowerCase().replace(UNSPACED, ' $& ');
  return (plain.match(WORD) ?? []).flatMap(
    (word) => LETTERS_AND_NUMBER.exec(word)?.slice(1).filter(Boolean) ?? word,
  );
}

export const hasWords = (text: string): boolean => wordsIn(text).length > 0;

const nameForm = (name: string) => name.toLowerCase().replace(/[^\p{L}\p{N}@.+'-]/gu, '_');

/** Each form has its own separator, so that a piece of one is never found in another. */
export const searchable = {
  text: (text: string): string => ` ${wordsIn(text).join(' ')} `,
  target: (target: string): string => `/${wordsIn(target).join('/')}/`,
  person: (name: string): string => `<${nameForm(name)}>`,
  id: (id: string): string => `#${id}#`,
};

/** A word is found by its beginning, and a number only whole: order 117 is not order 1172. */
function phraseOf(text: string, separator: string): string[] {
  const words = wordsIn(text);
  const last = words.at(-1);
  return last === undefined
    ? []
    : [separator + words.join(separator) + (/^\d+$/.test(last) ? separator : '')];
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
