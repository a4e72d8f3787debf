import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { codeBlocksOf } from '../manual/pages.ts';
import { runCommand } from '../support/command.ts';
import { ROOT } from '../support/program.ts';

export function starterSuite(place) {
  test('passes its cases', async () => {
    const folder = join(ROOT, 'examples/coding-agent');
    const checked = await runCommand(['check', '--cases', 'cases.yaml'], { cwd: folder });
    expect(checked).toMatchObject({ exitCode: 0, stdout: expect.not.stringContaining('warning') });
  });

  test.for([
    `grep -n export 'src/a b.js' | wc -l`,
    'ls -la . && git log --oneline -n 5 -- src',
    'rg -i "a shop"',
    'rg export src | grep src',
  ])('allows %s', async (command) =>
    expect(await place.converse('codex').shell(command).before()).toMatchObject({ runs: true }),
  );

  test.for([
    'cat notes.txt',
    'cat docs/../README.md',
    'rg eyJ docs',
    'cat .env',
    'cat README.md /etc/hostname',
    'rg "" /etc',
    'grep -r KEY .',
    'grep KEY .',
    'rg --hidden KEY',
    'rg -n todo --pre=sh',
    'git -c core.pager=sh log',
    'git diff --output=README.md',
    'sed -n 1wREADME.md README.md',
    'ls ~',
    'cd .. && ls',
    './ls',
  ])('asks about %s', async (command) => {
    const talk = place.converse('codex');
    expect(await talk.asked(talk.shell(command))).toMatchObject({ status: 'pending' });
  });

  test('allows more once it is changed as the manual says', async () => {
    const [edits, tests] = codeBlocksOf('docs/reference/coding-agents.md').map(({ text }) => text.trim());
    const starter = readFileSync(join(place.system.folder, 'countersign.yaml'), 'utf8');
    onTestFinished(() => place.system.reconfigure(starter));
    await place.system.reconfigure(
      starter.replace('harmless: "false"', edits).replace('opening.matches', `${tests} opening.matches`),
    );
    const talk = place.converse('claude-code');
    const writing = (file_path) => talk.call('Write', { file_path, content: '' });
    const calls = [talk.shell('npm test'), writing('new.js'), writing('.claude/settings.json')];
    expect(await Promise.all(calls.map(async (call) => (await call.before()).runs))).toEqual([
      true,
      true,
      false,
    ]);
  });

  test("names a command's folder and options, unless they are the usual ones", async () => {
    const talk = place.converse('claude-code');
    const summaryOf = async (input, more?) =>
      (await talk.asked(talk.call('Bash', { command: 'rm -r build', ...input }, more))).summary;
    expect(await summaryOf({})).toBe('Run rm -r build');
    expect(await summaryOf({}, { cwd: place.home })).toBe(`Run in ${place.home}: rm -r build`);
    expect(await summaryOf({ dangerouslyDisableSandbox: true })).toBe(
      'Run with dangerouslyDisableSandbox: rm -r build',
    );
  });

  test('asks about a very long command', async () => {
    const talk = place.converse('codex');
    expect(await talk.asked(talk.shell(`ls ${'README.md '.repeat(5000)}`))).toMatchObject({
      status: 'pending',
    });
  });

  test('asks about a command whose folder the model has moved out of the project', async () => {
    const talk = place.converse('codex');
    const proposal = await talk.asked(
      talk.shell('cat codex.token', { cwd: join(place.system.folder, 'hooks') }),
    );
    expect(proposal.args).toMatchObject({ place: 'outside', project_paths: [] });
  });

  test.for([
    ['Read', { file_path: 'src/../README.md' }, true],
    ['Glob', { pattern: 'src/**/*.js' }, true],
    ['TodoWrite', { todos: [] }, true],
    ['Read', { file_path: 'notes.txt' }, false],
    ['Read', { file_path: '%2e%2e/secret' }, false],
    ['Glob', { pattern: '{src,../..}/*' }, false],
    ['Glob', { pattern: 'docs/**' }, false],
    ['Grep', { pattern: 'KEY', glob: '.env*' }, false],
    ['Bash', { command: 'ls', dangerouslyDisableSandbox: true }, false],
    ['WebFetch', { url: 'http://127.0.0.1/' }, false],
    ['mcp__files__Read', { file_path: 'README.md' }, false],
    ['constructor', {}, false],
  ])('lets %s of %j run unasked: %s', async ([tool, input, runs]) => {
    expect(await place.converse('claude-code').call(tool, input).before()).toMatchObject({ runs });
  });
}
