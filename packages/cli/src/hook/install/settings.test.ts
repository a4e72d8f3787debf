import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { entriesOf } from './entries.ts';
import { mergeHooks } from './settings.ts';

const entriesAt = (node) =>
  entriesOf({
    agent: 'claude-code',
    node,
    program: '/a b/hook.cjs',
    folder: '/f',
    url: 'http://x',
    waitSeconds: 5,
  });
const ENTRIES = entriesAt('/usr/bin/node');
const OURS = Object.fromEntries(ENTRIES.map(([event, entry]) => [event, [entry]]));
const THEIRS = { matcher: 'Bash', hooks: [{ type: 'command', command: 'lint' }] };
const USUAL = JSON.stringify({ model: 'é', hooks: { PreToolUse: [THEIRS] } }, null, 4);

test.for([
  ['as the agent saves it', USUAL, '\n    "model"'],
  ['on one line', JSON.stringify(JSON.parse(USUAL)), '"é"'],
  [
    'with tabs, CRLF and a byte order mark',
    `\uFEFF${USUAL.replaceAll('    ', '\t').replaceAll('\n', '\r\n')}`,
    '\r\n\t\t"Stop"',
  ],
  [
    'with comments and a trailing comma',
    USUAL.replace('"é",', '"é", // mine').replace(/\n}$/, ',\n}'),
    '// mine',
  ],
  ['with a long number', USUAL.replace('{', '{"id": 12345678901234567890,'), '12345678901234567890'],
])('a file %s loses nothing, and a second merge changes nothing', ([, saved, kept]) => {
  const { text } = mergeHooks(saved, ENTRIES);
  expect(parse(text)).toMatchObject({
    model: 'é',
    hooks: { ...OURS, PreToolUse: [THEIRS, ...OURS.PreToolUse] },
  });
  expect(text).toContain(kept);
  expect(mergeHooks(text, ENTRIES).text).toBe(text);
});

test.for(['', ' \n', '// nothing yet', '{"hooks": null}'])('%j gets just our hooks', (saved) => {
  expect(parse(mergeHooks(saved, ENTRIES).text)).toEqual({ hooks: OURS });
});

test('hooks from an older installation are replaced, and a hook of the user beside one stays', () => {
  const old = JSON.parse(mergeHooks('', entriesAt('/old/node')).text);
  old.hooks.Stop[0].hooks.push(...THEIRS.hooks);
  const { text } = mergeHooks(JSON.stringify(old), ENTRIES);
  expect(JSON.parse(text).hooks).toEqual({ ...OURS, Stop: [{ hooks: THEIRS.hooks }, ...OURS.Stop] });
});

test.for([
  ['[]', 'JSON object'],
  ['{"hooks": []}', 'not an object'],
  ['{"hooks": {"Stop": {}}}', 'not a list'],
  ['{"hooks": {}, "hooks": {}}', 'twice'],
  ["{'model': 1}", 'line 1'],
])('%s is refused', ([saved, cause]) => {
  expect(() => mergeHooks(saved, ENTRIES)).toThrow(cause);
});
