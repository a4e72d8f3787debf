import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { afterAll, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest';
import { deploy } from '../support/deployment.ts';
import { ROOT } from '../support/program.ts';
import { approve, connect, proposalOf, textOf } from './clients.ts';

let system, assistant, reviewer;
beforeAll(async () => {
  vi.stubEnv('PATH', [join(ROOT, 'test/node_modules/.bin'), process.env.PATH].join(delimiter));
  system = await deploy({
    inProcess: true,
    config: readFileSync(join(ROOT, 'examples/filesystem/countersign.yaml'), 'utf8'),
    files: { 'workspace/plan.md': 'Ship on Friday.\n', 'secret.txt': 'outside' },
  });
  [assistant, reviewer] = await system.as('assistant', 'reviewer');
});
afterAll(async () => {
  vi.unstubAllEnvs();
  await system?.close();
});
// The example keeps the default breakers, which count stale proposals.
beforeEach(async () => {
  for (const stop of await reviewer.stops()) await reviewer.resume(stop);
});

const pathOf = (name) => join(system.folder, 'workspace', name);
const contentOf = (name) => (existsSync(pathOf(name)) ? readFileSync(pathOf(name), 'utf8') : null);

describe.each(['v1', 'v2', 'v2 auto', 'v1 stdio', 'v2 auto stdio'])(
  'the filesystem example, with the %s client',
  (kind) => {
    const stem = kind.replaceAll(' ', '-');

    it('passes reads, and holds a creation, an edit and a move for a person who sees what will change', async () => {
      const { call, hold } = await connect(kind, system.url, assistant);
      expect(await call('read_text_file', { path: 'plan.md' })).toMatchObject({
        content: [{ type: 'text', text: 'Ship on Friday.\n' }],
        structuredContent: { content: 'Ship on Friday.\n' },
      });
      expect(textOf(await call('list_directory', { path: '.' }))).toContain('plan.md');

      const [path, destination] = [`${stem}.md`, `${stem}-moved.md`];
      const steps = [
        [
          'write_file',
          { path, content: 'one two\n' },
          { before: '', after: 'one two\n' },
          ['one two\n', null],
        ],
        [
          'edit_file',
          { path, edits: [{ oldText: 'two', newText: '$& 2' }] },
          { before: 'one two\n', after: 'one $& 2\n' },
          ['one $& 2\n', null],
        ],
        [
          'move_file',
          { source: path, destination },
          { before: path, after: destination },
          [null, 'one $& 2\n'],
        ],
      ];
      const contents = () => [contentOf(path), contentOf(destination)];
      for (const [tool, args, diff, after] of steps) {
        const before = contents();
        const held = await hold(tool, args);
        expect(await reviewer.read(held)).toMatchObject({ status: 'pending', diff });
        expect(contents()).toEqual(before);
        await approve(reviewer, held);
        expect(proposalOf(await held.result).status).toBe('executed');
        expect(contents()).toEqual(after);
      }
    });
  },
);

it.each(['v1', 'v2', 'v2 auto'])('a file edited meanwhile gives the %s client stale', async (kind) => {
  const { hold } = await connect(kind, system.url, assistant);
  const path = `${kind} draft.md`;
  system.write(`workspace/${path}`, 'first');
  const held = await hold('write_file', { path, content: "the agent's" });
  system.write(`workspace/${path}`, "a colleague's");
  await approve(reviewer, held);
  const result = await held.result;
  expect([result.isError, proposalOf(result).status]).toEqual([true, 'stale']);
  expect(textOf(result)).not.toContain('colleague');
  expect(contentOf(path)).toBe("a colleague's");
});

it('creates a folder, and refuses paths and edits that it could not show truthfully', async () => {
  const { call, hold } = await connect('v2', system.url, assistant);
  await approve(reviewer, await hold('create_directory', { path: 'docs' }));
  expect(existsSync(pathOf('docs'))).toBe(true);

  const codeOf = async (tool, args) => proposalOf(await call(tool, args)).code;
  expect(await codeOf('read_text_file', { path: 'missing.md' })).toBe('not_found');
  expect(await codeOf('read_text_file', { path: '../secret.txt' })).toBe('out_of_scope');
  expect(await codeOf('read_text_file', { path: pathOf('plan.md') })).toBe('invalid_arguments');
  expect(await codeOf('edit_file', { path: 'plan.md', edits: [{ oldText: 'i', newText: 'x' }] })).toBe(
    'no_single_match',
  );
});
