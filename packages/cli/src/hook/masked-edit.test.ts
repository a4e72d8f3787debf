import { expect, test } from 'vitest';
import { maskEdit } from './masked-edit.ts';

test.for([
  [
    'a changed value',
    ['A=swordfish\n# or tuna\nPORT=80\nB=cod\n', 'A=swordfish\n# or tuna\nPORT=81\nB=cod\n'],
    ['[lines 1 to 2]\nPORT=[old text]\n[line 4]\n', '[lines 1 to 2]\nPORT=81\n[line 4]\n'],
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
    ['export DB_PASS=[old text]\n', 'export DB_PASS=[new secret]\n'],
  ],
  ['a secret that is filled in', ['API_KEY=\n', 'API_KEY=tuna\n'], ['API_KEY=\n', 'API_KEY=[new secret]\n']],
  [
    'the rest of a changed line',
    ['DB=pg://app:sword!fish@old/shop\n', 'DB=pg://app:sword!fish@new/shop\n'],
    ['DB=[old text]\n', 'DB=[from line 1]new/[from line 1]\n'],
  ],
  [
    'what lies between two changes in a line',
    ['1 cod 2', '3 cod 4'],
    ['[old text]\n', '3 [from line 1] 4\n'],
  ],
  [
    'a line that is commented out',
    ['A=swordfish', '# A=swordfish'],
    ['A=[old text]\n', '# A=[from line 1]\n'],
  ],
  [
    'copies of values that stay',
    ['A="swordfish"\nTOKEN=tuna\n', 'A="swordfish"\nTOKEN=tuna\nB=swordfish\nrun --as tuna\n'],
    ['[lines 1 to 2]\n', '[lines 1 to 2]\nB=[from line 1]\nrun --as [from line 2]\n'],
  ],
  ['a comment that becomes a line', ['# rm -r cod', 'rm -r cod'], ['# [old text]\n', '[from line 1]\n']],
  [
    'two switches that are turned',
    ['DEBUG=false\nVERIFY=true\n', 'DEBUG=true\nVERIFY=false\n'],
    ['DEBUG=false\nVERIFY=true\n', 'DEBUG=true\nVERIFY=false\n'],
  ],
  [
    'a removal',
    ['password: cod\nswordfish\ndHVuYQ==\nY29kcw0=\n', null],
    ['password: [old text]\n[old text]\n[old text]\n[old text]\n', ''],
  ],
])('%s is shown without the old text', ([, [before, after], shown]) => {
  expect(Object.values(maskEdit(before, after, 'secrets'))).toEqual(shown);
});

const permissions = (allowed, denied) =>
  JSON.stringify({ env: { SHOP: 'cod' }, allow: allowed, deny: denied }, null, 1);

test.for([
  [
    'a comment that becomes a line',
    ['SHOP=cod\n# rm -r out', 'SHOP=cod\nrm -r out'],
    ['[line 1]\n# rm -r out\n', '[line 1]\nrm -r out\n'],
  ],
  ['a version', ['18.19.0', '20.19.0'], ['18.19.0\n', '20.19.0\n']],
  [
    'a line that moves to another list',
    [permissions(['ls', 'pwd'], ['rm', 'push', 'dd']), permissions(['push', 'ls', 'pwd'], ['rm', 'dd'])],
    [
      '{\n "env": {\n[line 3]\n },\n "allow": [\n[lines 6 to 7]\n ],\n "deny": [\n[line 10]\n  "push",\n[line 12]\n ]\n}\n',
      '{\n "env": {\n[line 3]\n },\n "allow": [\n  "push",\n[lines 6 to 7]\n ],\n "deny": [\n[line 10]\n[line 12]\n ]\n}\n',
    ],
  ],
  [
    'a line that holds a secret',
    ['TOKEN=swordfish ./old', 'TOKEN=swordfish ./new\necho swordfish'],
    ['TOKEN=[old text] ./old\n', 'TOKEN=[from line 1] ./new\necho [from line 1]\n'],
  ],
])('among settings, the change of %s can be read', ([, [before, after], shown]) => {
  expect(Object.values(maskEdit(before, after, 'settings'))).toEqual(shown);
});

test.for([
  ['{"apiKey": "tuna", "port": 1}', '{"apiKey": [new secret], "port": 1}'],
  ['DB=pg://app:tuna@db/shop', 'DB=pg://app:[new secret]@db/shop'],
  ['STRIPE=sk_test_a1b2c3d4e5f6g7h8', 'STRIPE=[new secret]'],
  [`${'Ab1/'.repeat(16)}\ntuna==\n-----END`, '[new secret]\n[new secret]\n-----END'],
  ['DB=pg://app:tu/na@db/shop', 'DB=pg://app:[new secret]@db/shop'],
  ['DB="Server=db;Password=tuna;"', 'DB="Server=db;Password=[new secret];"'],
  ['PASSWORD=tu&na', 'PASSWORD=[new secret]&[new secret]'],
  ['TOKEN=a;./run', 'TOKEN=[new secret];./run'],
  ['TOKEN=a;rm -r out', 'TOKEN=[new secret];rm -r out'],
  [
    'a:\n  token: >-\n    tuna\n\n    cod\n  port: 80',
    'a:\n  token: >-\n    [new secret]\n\n    [new secret]\n  port: 80',
  ],
  ['"Authorization": "Bearer tuna"', '"Authorization": [new secret]'],
  ['Authorization: Bearer tuna', 'Authorization: Bearer [new secret]'],
  ['["--api-token", "tuna", "--fast"]', '["--api-token", [new secret], "--fast"]'],
  ['api.key=tuna', 'api.key=[new secret]'],
  ['TOKEN=/tu+na=', 'TOKEN=[new secret]'],
  ['_auth=tuna==', '_auth=[new secret]'],
  ['SECRET_KEY_BASE=tuna', 'SECRET_KEY_BASE=[new secret]'],
  ['API_KEYS=tuna,cod', 'API_KEYS=[new secret]'],
])('the new secret in %s is masked', ([line, shown]) => {
  expect(maskEdit(null, line, 'secrets').after).toBe(`${shown}\n`);
});

test.for([
  'NODE_OPTIONS=--require ./setup.js',
  'AUTH_URL=https://other.example',
  'GIT_ASKPASS=./ask',
  'TOKEN=$(./fetch)',
  'TOKEN="`./fetch`"',
  "alias pass='rm -r out'",
  '"*.key": "rm -f"',
  '"react/jsx-key": "off"',
  'URL=http://shop:8080/@docs',
  'token: ${{ secrets.DEPLOY }}',
  'id-token: write',
  '"apiKeyHelper": "./fetch"',
])('the reviewer sees all of %s', (line) => {
  expect(maskEdit(null, line, 'secrets').after).toBe(`${line}\n`);
});

test('a long file gives a short review, and a change that is too large to compare is refused', () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `LINE=number ${index}\n`).join('');
  expect(maskEdit(lines, `${lines}A=b\n`, 'secrets').after).toBe('[lines 1 to 100000]\nA=b\n');
  expect(() => maskEdit(lines, 'A=b\n', 'secrets')).toThrow('too much');
});

test.for(['token=', '--token ', '://a:', ' ', 'alias ', 'a1', 'token="'])(
  'a line of %j over and over is masked without delay',
  (piece) => {
    expect(maskEdit(null, piece.repeat(30_000), 'settings').after).not.toBe('');
  },
);
