import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { AGENTS } from './agents/all.ts';
import { versionsKeyedBy } from './fields.ts';
import { fileChangesOf } from './file-changes.ts';

const root = realpathSync(mkdtempSync(join(tmpdir(), 'countersign-edits-')));
const project = join(root, 'project');
mkdirSync(join(root, 'other/deep'), { recursive: true });
mkdirSync(project);
symlinkSync('../other/deep', join(project, 'out'));
symlinkSync('../other/missing', join(project, 'dangling'));
afterAll(() => rmSync(root, { recursive: true }));

function changesOf(content, agent, tool, input) {
  writeFileSync(join(project, 'f'), content);
  const { edits } = AGENTS[agent].intentOf(tool, { file_path: 'f', ...input });
  return fileChangesOf(edits, project, {
    project,
    ownFolder: join(root, 'own'),
    versionOf: versionsKeyedBy('token'),
  });
}
const claude = (old_string, new_string, more?) => [
  'claude-code',
  'Edit',
  { old_string, new_string, ...more },
];
const gemini = (old_string, new_string, more?) => ['gemini', 'replace', { old_string, new_string, ...more }];
const write = (file_path) => ['claude-code', 'Write', { file_path, content: 'new' }];
const patch = (...lines) => [
  'codex',
  'apply_patch',
  { command: `*** Begin Patch\n${lines.join('\n')}\n*** End Patch\n` },
];
const update = (...lines) => patch('*** Update File: f', ...lines);

test.for([
  ['one\r\ntwo\r\n', claude('two', '2\n3'), 'one\r\n2\r\n3\r\n'],
  ['a two', claude('two', '$&'), 'a $&'],
  ['a\ntwo\nb\n', claude('two', ''), 'a\nb\n'],
  ['a\ntwo\nb\n', gemini('two', ''), 'a\n\nb\n'],
  ['x x', claude('x', 'y', { replace_all: true }), 'y y'],
  ['x x', gemini('x', 'y', { allow_multiple: true }), 'y y'],
  ['\uFEFFa', claude('a', 'b'), '\uFEFFb'],
  ['a', ['claude-code', 'MultiEdit', { edits: [claude('a', 'b')[2], claude('b', 'c')[2]] }], 'c'],
  ['a\r\ntwo\nb\n', claude('two', '2\n3'), 'a\r\n2\n3\nb\n'],
  ['a\r\ntwo\nb\n', gemini('two', '2\n3'), 'a\r\n2\r\n3\r\nb\r\n'],
  ['a\r\ntwo\nb\n', update('-two', '+2', '+3'), 'a\r\n2\r\n3\r\nb\n'],
  ['\uFEFFold', write('f'), '\uFEFFnew'],
  ['a\r\n', ['gemini', 'write_file', { content: 'b\n' }], 'b\r\n'],
  ['a\n    two  \nb', update('-two', '+2'), 'a\n2\nb\n'],
  ['one\r\ntwo\r\n', update('@@', '-two', '+2', '+3'), 'one\r\n2\r\n3\r\n'],
  ['f\nx\ng\nx\n', update('@@ g', '-x', '+y'), 'f\nx\ng\ny\n'],
  ['x\nx\n', update('-x', '+y', '*** End of File'), 'x\ny\n'],
  ['a\n', update('@@', '+b'), 'a\nb\n'],
  ['a\n', patch('*** Delete File: f', '*** Add File: f', '+b'), 'b\n'],
])('%j under %j becomes %j', ([before, call, after]) => {
  expect(changesOf(before, ...call)).toMatchObject([
    { path: join(project, 'f'), place: 'project', before, after },
  ]);
});

test.for([
  ['  a\n  b\n', gemini('a\nb', 'c'), 'not in the file exactly'],
  ['x x', claude('x', 'y'), '2 times'],
  [Buffer.from('caf\xe9', 'latin1'), claude('caf', 'tea'), 'not UTF-8'],
  ['a\n', update('-b', '+c'), 'not in the file'],
  ['a\n', update('-a', '+b', '  *** Delete File: g'), 'cannot be read'],
  ['a\n', update('-a', '+b', '*** Update File: ./f', '-a', '+c'), 'twice'],
  ['', write('out/../f'), 'two different files'],
  ['', write('out'), 'not an ordinary file'],
])('%j under %j is refused, not guessed at', ([before, call, cause]) => {
  expect(() => changesOf(before, ...call)).toThrow(cause);
});

test('a path is shown as the file that would really be written or removed', () => {
  expect(changesOf('', ...write('out/a/b'))).toMatchObject([
    { path: join(root, 'other/deep/a/b'), place: 'outside' },
  ]);
  expect(changesOf('', ...write('dangling'))).toMatchObject([
    { path: join(root, 'other/missing'), before: null },
  ]);
  expect(changesOf('', ...patch('*** Delete File: out'))).toMatchObject([
    { path: join(project, 'out'), part: 'a symbolic link' },
  ]);
  expect(changesOf('a\n', ...update('*** Move to: .g', '-a', '+b'))).toMatchObject([
    { before: 'a\n', after: null },
    { path: join(project, '.g'), place: 'hidden', before: null, after: 'b\n' },
  ]);
});

test('of a large file only the changed stretch is shown, but its version covers all of it', () => {
  const lines = Array.from({ length: 100_000 }, (_, index) => `line ${index + 1}.`).join('\n');
  const [[one], [other]] = [lines, `${lines}!`].map((text) => changesOf(text, ...claude('line 500.', 'new')));
  expect(one).toMatchObject({
    part: 'from line 490',
    after: expect.stringMatching(/^line 490\.\n.*\nnew\n.*line 510\.$/s),
  });
  expect(other).toEqual({ ...one, version: expect.not.stringContaining(one.version) });
});

test('a binary file that is overwritten is described', () => {
  expect(changesOf(Buffer.from([0, 1, 2]), ...write('f'))).toMatchObject([
    { part: 'in place of 3 bytes that are not UTF-8 text', after: 'new' },
  ]);
});

test.for([
  [{ cell_id: 'c1' }, { part: 'cell c1', before: 'a\nb', after: 'c' }],
  [
    { cell_id: 'cell-0', edit_mode: 'delete' },
    { before: 'a\nb', after: '' },
  ],
  [
    { edit_mode: 'insert', cell_type: 'markdown' },
    { part: 'a new markdown cell at the top', before: '' },
  ],
])('a notebook edit %j shows its cell', ([input, shown]) => {
  const notebook = JSON.stringify({ cells: [{ id: 'c1', source: ['a\n', 'b'] }] });
  const call = { notebook_path: 'f', new_source: 'c', ...input };
  expect(changesOf(notebook, 'claude-code', 'NotebookEdit', call)).toMatchObject([shown]);
});
