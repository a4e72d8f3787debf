import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { symlinkSync } from 'node:fs';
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

const SETTINGS = 'SHOP=marlin\nPORT=80\n';
const setting = (file_path, new_string) => ({ file_path, old_string: 'PORT=80', new_string });
const patch = (...lines) => ({ command: `*** Begin Patch\n${lines.join('\n')}\n*** End Patch\n` });

test('no edit of a hidden file records its text, or a hash that confirms a guess at it', async () => {
  const path = place.write('.env.local', SETTINGS);
  const notebook = JSON.stringify({ cells: [{ id: 'c1', source: SETTINGS }] });
  const edited = SETTINGS.replace('80', '81');
  const link = join(place.project, '.env.shared');
  symlinkSync(place.write('shared/values', SETTINGS), link);
  const calls = [
    ['claude-code', 'Edit', setting(path, 'PORT=81')],
    ['claude-code', 'Edit', setting(place.write('../.aws/credentials', SETTINGS), 'PORT=81')],
    ['claude-code', 'Edit', setting(place.write('.env%41', SETTINGS), 'PORT=81')],
    [
      'claude-code',
      'NotebookEdit',
      { notebook_path: place.write('.notes.ipynb', notebook), cell_id: 'c1', new_source: edited },
    ],
    ['gemini', 'write_file', { file_path: path, content: edited }],
    [
      'codex',
      'apply_patch',
      patch('*** Update File: .env.local', '*** Move to: env', '-PORT=80', '+PORT=81'),
    ],
    ['codex', 'apply_patch', patch('*** Delete File: .env.local')],
    [
      'codex',
      'apply_patch',
      patch('*** Delete File: .env.local', '*** Add File: .env.new', '+SHOP=marlin', '+PORT=81'),
    ],
    ['claude-code', 'Edit', setting(link, 'PORT=81')],
  ];
  for (const [agent, tool, input] of calls) {
    const talk = place.converse(agent);
    const proposal = await talk.asked(talk.call(tool, input));
    expect(proposal.args.files.at(-1).after).toBeOneOf(['[line 1]\nPORT=81\n', null]);
    await place.developer.reject(proposal, 'No.');
  }
  const { stdout } = await place.system.local('audit', 'export');
  expect(stdout).toContain('PORT=[old text]');
  const hashes = [SETTINGS, edited, notebook].map((text) => createHash('sha256').update(text).digest('hex'));
  for (const secret of ['marlin', ...hashes]) expect(stdout).not.toContain(secret);
});

test.for([
  ['.github/workflows/ci.yml', false],
  ['.git/hooks/pre-push', false],
  ['.gitlab-ci.yml', false],
  ['.github/.env', true],
  ['.github-token', true],
  ['.git/credentials', true],
  ['src/.github/token', true],
])('the edit of %s still asks, and whether it is masked is %s', async ([name, isMasked]) => {
  const pinned = 'uses: actions/checkout@11bd71901bbe5b1630ceea73d27597364c9af683';
  const talk = place.converse('claude-code');
  const { diff } = await talk.asked(
    talk.call('Edit', setting(place.write(name, 'on: push\nPORT=80\n'), pinned)),
  );
  expect(diff.after).toBe(
    isMasked ? '[line 1]\nuses: actions/checkout@[new secret]\n' : `on: push\n${pinned}\n`,
  );
});

test('the approval of a masked edit holds only for the exact text before and after', async () => {
  const path = place.write('.env.local', SETTINGS);
  const talk = place.converse('claude-code');
  const adding = (secret) => talk.call('Edit', setting(path, `PORT=80\nTOKEN=${secret}`));
  const approved = await talk.asked(adding('one'));
  await place.developer.vote(approved);
  const other = await talk.asked(adding('two'));
  expect(other.id).not.toBe(approved.id);
  expect([approved.diff.after, other.diff.after]).toEqual(
    Array(2).fill('[lines 1 to 2]\nTOKEN=[new secret]\n'),
  );

  place.write('.env.local', SETTINGS.replace('marlin', 'salmon'));
  expect(await adding('one').before({ waitSeconds: 30 })).toMatchObject({
    runs: false,
    reason: expect.stringContaining('stale'),
  });
});

test.for([
  ['TOKEN=one', 'after', { status: 'executed', result: {} }],
  ['TOKEN=two', 'after', { status: 'executed', result: { differs_from_review: true } }],
  ['TOKEN=two', 'PostToolUseFailure', { status: 'unknown' }],
])(
  'a masked edit that leaves %s is checked on %s, and its output is not kept',
  async ([line, event, ending]) => {
    const talk = place.converse('claude-code');
    const call = talk.call('Edit', setting(place.write('.env.local', SETTINGS), 'TOKEN=one'));
    const proposal = await talk.started(call);
    place.write('.env.local', SETTINGS.replace('PORT=80', line));
    await call.after({ error: `Not found in ${SETTINGS}` }, event);
    const ended = await place.developer.read(proposal);
    expect(ended).toMatchObject(ending);
    expect(JSON.stringify(ended).includes('differs_from_review')).toBe(line !== 'TOKEN=one');
    expect((await place.system.local('audit', 'export')).stdout).not.toContain('marlin');
  },
);

test("a reviewer's edit of masked text is never written, nor handed to the model to write", async () => {
  const talk = place.converse('claude-code');
  const call = talk.call('Edit', setting(place.write('.env.local', SETTINGS), 'PORT=81'));
  const proposal = await talk.asked(call);
  const files = [{ ...proposal.args.files[0], after: '[line 1]\nPORT=82\n' }];
  const args = { ...proposal.args, files };
  await place.developer.vote(
    await place.developer.post(`/v1/proposals/${proposal.id}/revise?wait=30`, { args }),
  );
  expect(await call.before({ waitSeconds: 30 })).toEqual({
    runs: false,
    reason: expect.stringContaining('that edit cannot be made'),
  });
});
