import { expect, test } from 'vitest';
import { compileExpression } from './expression.ts';
import { LOOSE_NAMES, LooseNames } from './loose-names.ts';

const holdsLoosely = (source) =>
  compileExpression(source).test({ id: 'ADM-1', note: 'URGENT', [LOOSE_NAMES]: new LooseNames(['ADM-1']) });

test.each([
  ["id.split('-')[0] == 'adm'", true],
  ["id.substring(0, 1) in ['a']", true],
  ["id + '@x' == 'adm-1@x'", true],
  ["('role:' + id.replace('-', '')).endsWith('adm1')", true],
  ["id.indexOf('adm') == 0", true],
  ["id.split('-')[0] == 'ops'", false],
  ["note.substring(0, 3) == 'urg'", false],
])('text that is made from a name is loose, and no other: %s is %s', (source, expected) => {
  expect(holdsLoosely(source)).toBe(expected);
});
