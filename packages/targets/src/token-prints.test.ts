import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { folderWith } from '@countersign/connectors/fixture';
import { sha256 } from '@countersign/core';
import { expect, test } from 'vitest';
import { MAX_PRINTS, TokenPrints } from './token-prints.ts';

const token = `eyJ.${sha256('a')}-_.${sha256('b')}==`;
const newFile = () => join(folderWith(), 'logins', 'prints');

function foundBy(file, text) {
  const prints = new TokenPrints(file, sha256);
  prints.read();
  return prints.findIn(text).map(({ start, end }) => text.slice(start, end));
}

test('another process finds a token wherever it stands, from a file that does not hold it', () => {
  const file = newFile();
  new TokenPrints(file, sha256).add(token, false);
  expect(foundBy(file, `${token} é?a=${token}&b x${token}${token}y`)).toEqual(Array(4).fill(token));
  expect(foundBy(file, `${token.slice(1)} x${token.slice(1)}`)).toEqual([]);
  expect(readFileSync(file, 'utf8')).not.toContain(token.slice(-8));
});

test('the file is cut back to the latest tokens, and a line that was cut off costs no other', () => {
  const file = newFile();
  const prints = new TokenPrints(file, sha256);
  prints.add(sha256('old'), false);
  appendFileSync(file, `${'\n1 20 abc read'.repeat(2 * MAX_PRINTS)}\n12 3`);
  prints.add(token, false);
  expect(readFileSync(file, 'utf8').split('\n')).toHaveLength(MAX_PRINTS);
  expect(foundBy(file, `${sha256('old')} ${token}`)).toEqual([token]);
});

test('a folder that cannot be written stops no call', () => {
  const notAFolder = join(folderWith(), 'logins');
  writeFileSync(notAFolder, '');
  expect(() => new TokenPrints(join(notAFolder, 'prints'), sha256).add(token, true)).not.toThrow();
});
