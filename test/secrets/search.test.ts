import { expect, test } from 'vitest';
import { markOf, namesFound } from './search.ts';

const needles = { planted: markOf('planted'), other: markOf('other') };
const eachByte = (prefix) => (text) => Buffer.from(text).toString('hex').replace(/../g, `${prefix}$&`);

test.each([
  ['raw bytes', (text) => Buffer.from([0xff, ...Buffer.from(text), 0])],
  ['base64', (text) => Buffer.from(text).toString('base64')],
  ['base64 in a URL', (text) => encodeURIComponent(Buffer.from(text).toString('base64url'))],
  ['hexadecimal', eachByte('')],
  ['URL escapes', eachByte('%')],
  ['JSON escapes', eachByte('\\u00')],
  ['JSON escapes within JSON', (text) => JSON.stringify(eachByte('\\u00')(text))],
])('the search finds what was planted, and nothing else, in %s', (_, spell) => {
  for (const before of ['', 'a', 'ab'])
    expect(namesFound(needles, [spell(`${before}${needles.planted}!`)])).toEqual(['planted']);
});
