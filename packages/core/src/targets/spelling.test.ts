import { expect, test } from 'vitest';
import { stopCovers } from '../containment/stop-scope.ts';
import { canonicalTarget, foldCase, scopeCovers, usualSpelling } from './target.ts';

const UUID = '0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d';

test.each([
  UUID.toUpperCase(),
  UUID.replaceAll('-', ''),
  `{${UUID}}`,
  `URN:UUID:${UUID}`,
  '0a1b-2c3d-4e5f-4a6b-8c7d-9e0f-1a2b-3c4d',
])('%s is the usual UUID', (spelling) => {
  expect(usualSpelling(`Blob/${spelling}.PNG`)).toBe(`Blob/${UUID}.PNG`);
});

test('a longer run of digits is no UUID', () => {
  const commit = 'ABCDEF0123'.repeat(4);
  expect(usualSpelling(commit)).toBe(commit);
});

test('every character folds as its capital and its small letter do', () => {
  const apart = [];
  for (let point = 0; point < 0x1f000; point++) {
    const character = String.fromCodePoint(point);
    const others = [character.toUpperCase(), character.toLowerCase()].filter(
      (other) => other !== character && [...other].length === 1,
    );
    if (others.some((other) => foldCase(other) !== foldCase(character))) apart.push(character);
  }
  expect(apart).toEqual([]);
  expect(['\u212aind', 'ſize', 'İd', 'ıd'].map(foldCase)).toEqual(['kind', 'size', 'id', 'id'].map(foldCase));
});

test.each([
  ['order/abc', 'order/ABC', true],
  ['Order/*', 'order/1', true],
  ['file/re\u0301sume\u0301/**', 'file/RÉSUMÉ/a', true],
  [`order/${UUID}`, `order/{${UUID.toUpperCase()}}`, true],
  ['order/0A1B2C3D4E*', `order/${UUID.replaceAll('-', '')}`, true],
  ['order/abc', 'order/abd', false],
  ['order/cafe', 'order/café', false],
])('a stop on %s covering %s is %s', (target, name, expected) => {
  const write = { agent: 'bot', action: 'a', connection: 'c', targets: [name] };
  expect(stopCovers({ target: canonicalTarget(target) }, write)).toBe(expected);
});

test('a scope grants its own case only, however its accents and UUIDs were typed', () => {
  const scope = [['team/zoe\u0308/**', `order/${UUID.toUpperCase()}`]];
  const names = ['team/zoë/a', `order/${UUID}`, 'team/Zoë/a', 'Team/zoë/a', 'team/zoe/a'];
  expect(names.map((name) => scopeCovers(scope, name))).toEqual([true, true, false, false, false]);
});
