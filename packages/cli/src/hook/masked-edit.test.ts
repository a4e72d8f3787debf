import { expect, test } from 'vitest';
import { maskEdit } from './masked-edit.ts';

test.for([
  [
    'a changed value',
    ['A=swordfish\n# or tuna\nPORT=80\nB=cod\n', 'A=swordfish\n# or tuna\nPORT=81\nB=cod\n'],
    ['[lines 1 to 2]\nPORT=[from line 3]\n[line 4]\n', '[lines 1 to 2]\nPORT=81\n[line 4]\n'],
  ],
  [
    'lines that are put in at two places',
    ['a\r\nb\r\nc', 'a\r\nX=1\r\nb\r\nc\r\n\r\nY=2'],
    ['[line 1]\n[lines 2 to 3]\n', '[line 1]\nX=1\n[lines 2 to 3]\n\nY=2\n'],
  ],
  ['a new order', ['a\nb\nc\n', 'c\na\nb\n'], ['[lines 1 to 2]\n[line 3]\n', '[line 3]\n[lines 1 to 2]\n']],
  [
    'a secret that is replaced',
    ['export DB_PASS=swordfish\n', 'export DB_PASS="two words"\n'],
    ['export DB_PASS=[from line 1]\n', 'export DB_PASS=[new secret]\n'],
  ],
  ['a secret that is filled in', ['API_KEY=\n', 'API_KEY=tuna\n'], ['API_KEY=\n', 'API_KEY=[new secret]\n']],
  [
    'the rest of a changed line',
    ['DB=pg://app:sword!fish@old/shop\n', 'DB=pg://app:sword!fish@new/shop\n'],
    ['DB=[from line 1]\n', 'DB=[from line 1]new/[from line 1]\n'],
  ],
  [
    'what lies between two changes in a line',
    ['1 cod 2', '3 cod 4'],
    ['[from line 1]\n', '3 [from line 1] 4\n'],
  ],
  [
    'a line that is commented out',
    ['A=swordfish', '# A=swordfish'],
    ['A=[from line 1]\n', '# A=[from line 1]\n'],
  ],
  [
    'copies of values that stay',
    ['A="swordfish"\nTOKEN=tuna\n', 'A="swordfish"\nTOKEN=tuna\nB=swordfish\nrun --as tuna\n'],
    ['[lines 1 to 2]\n', '[lines 1 to 2]\nB=[from line 1]\nrun --as [from line 2]\n'],
  ],
  [
    'a removal',
    ['password: cod\nswordfish\ndHVuYQ==\nY29kcw0=\n', null],
    ['password: [from line 1]\n[from line 2]\n[from line 3]\n[from line 4]\n', ''],
  ],
])('%s is shown without the old text', ([, [before, after], shown]) => {
  expect(Object.values(maskEdit(before, after))).toEqual(shown);
});

test.for([
  ['{"apiKey": "tuna", "port": 1}', '{"apiKey": [new secret], "port": 1}'],
  ['DB=pg://app:tuna@db/shop', 'DB=pg://app:[new secret]@db/shop'],
  ['STRIPE=sk_test_a1b2c3d4e5f6g7h8', 'STRIPE=[new secret]'],
  ['Ab1/'.repeat(16), '[new secret]'],
])('the new secret in %s is masked', ([line, shown]) => {
  expect(maskEdit(null, line).after).toBe(`${shown}\n`);
});

test.for([
  'NODE_OPTIONS=--require ./setup.js',
  'AUTH_URL=https://other.example',
  'GIT_ASKPASS=./ask',
  'TOKEN=$(./fetch)',
  'TOKEN="`./fetch`"',
  'TOKEN=a;./run',
  'token: ${{ secrets.DEPLOY }}',
  'id-token: write',
  '"apiKeyHelper": "./fetch"',
])('the reviewer sees all of %s', (line) => {
  expect(maskEdit(null, line).after).toBe(`${line}\n`);
});

test('a long file gives a short review, and a change that is too large to compare is refused', () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `LINE=number ${index}\n`).join('');
  expect(maskEdit(lines, `${lines}A=b\n`).after).toBe('[lines 1 to 100000]\nA=b\n');
  expect(() => maskEdit(lines, 'A=b\n')).toThrow('too much');
});
