import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { openWorkplace } from './workplace.ts';

let place;
const git = (...args) =>
  execFileSync('git', ['-c', 'user.name=Dana', '-c', 'user.email=dana@example.com', ...args], {
    cwd: place.project,
    env: { PATH: process.env.PATH, HOME: place.home },
  });

beforeAll(async () => {
  place = await openWorkplace();
  place.write('src/shop.js', 'export const total = sum(KEY);\n');
  place.write('.gitignore', '.env\n.venv/\n');
  place.write('.env', `KEY=swordfish\r\nSALT=${'a'.repeat(60)}!\r\n`);
  place.write('.venv/lib/sum.py', 'total = 0\n');
  place.write('config/.secrets/db.yaml', 'password: one\n');
  git('init', '--quiet');
  git('add', '.');
  git('commit', '--quiet', '--message', 'Open the shop');
});
afterAll(() => place.close());

test.for([
  [{ pattern: 'KEY' }, '!.*'],
  [{ pattern: 'KEY', glob: '*env*' }, '*env* !.*'],
])("Claude Code's search of %j runs unasked, without the hidden files", async ([input, glob]) => {
  const call = place.converse('claude-code').call('Grep', input);
  expect(await call.before()).toMatchObject({ runs: true, input: { ...input, glob } });
  expect((await call.after()).reply.hookSpecificOutput.additionalContext).toContain('begin with a dot');
});

test('a search of a hidden folder that a person approves runs as it is', async () => {
  const talk = place.converse('claude-code');
  const call = talk.call('Grep', { pattern: 'password', path: 'config/.secrets' });
  await place.developer.vote(await talk.asked(call));
  expect(await call.before()).toEqual({ runs: true });
});

test.for([
  [{ pattern: 'total' }, true],
  [{ pattern: String.raw`export\s+(const|let) \w+\[` }, true],
  [{ pattern: 'sum(', fixed_strings: true }, true],
  [{ pattern: 'KEY', dir_path: 'src' }, true],
  [{ pattern: 'KEY', include_pattern: '**/*.{js,ts}' }, true],
  [{ pattern: 'key' }, false],
  [{ pattern: '^key.*fish$' }, false],
  [{ pattern: 'password', include_pattern: '*.yaml' }, false],
  [{ pattern: 'KEY', include_pattern: '*env*' }, false],
  [{ pattern: 'total', include_pattern: '*' }, false],
  [{ pattern: 'total', no_ignore: true }, false],
  [{ pattern: '[[:upper:]]=' }, false],
  [{ pattern: String.raw`\<KEY` }, false],
  [{ pattern: '(?i)KEY' }, false],
  [{ pattern: '(a+)+b' }, false],
])("Gemini's search of %j runs unasked: %s", async ([input, runs]) => {
  expect(await place.converse('gemini').call('grep_search', input).before()).toMatchObject({ runs });
});

test('the reviewer is told which hidden file a search would show', async () => {
  const talk = place.converse('cursor');
  const searching = (pattern) => talk.call('Grep', { pattern, path: place.project });
  expect(await searching('total').before()).toMatchObject({ runs: true });
  expect(await talk.asked(searching('KEY'))).toMatchObject({
    summary: 'Search .env',
    args: { files: [{ place: 'project' }, { path: join(place.project, '.env'), place: 'hidden' }] },
  });
});

test('git diff asks only if it would show the lines of a hidden file', async () => {
  const runs = async (command) => (await place.converse('codex').shell(command).before()).runs;
  place.write('src/shop.js', 'export {};\n');
  expect(await runs('git diff')).toBe(true);
  place.write('config/.secrets/db.yaml', 'password: two\n');
  for (const command of ['git diff', "git d'i'ff HEAD", 'git diff -- src config', 'ls src; git diff .'])
    expect([command, await runs(command)]).toEqual([command, false]);
  for (const command of ['git diff --stat', 'git diff HEAD -- src', 'git status'])
    expect([command, await runs(command)]).toEqual([command, true]);
});
