import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { apiClient } from '../support/api-client.ts';
import { runCommand } from '../support/command.ts';
import { inProcessTopology } from '../support/in-process.ts';
import { ROOT, run, startServing } from '../support/program.ts';

const cwd = mkdtempSync(join(tmpdir(), 'countersign-cli-'));
afterAll(() => rmSync(cwd, { recursive: true }));

describe('after init', () => {
  const server = inProcessTopology({ folder: cwd, instances: 1 });
  const url = () => server.urls()[0];
  const tokens = {};
  const as = (name, args, input?) =>
    runCommand(args, { cwd, input, env: { COUNTERSIGN_URL: url(), COUNTERSIGN_TOKEN: tokens[name] } });
  const overHttp = (name) => apiClient(url, tokens[name].trim());
  const json = async (name, ...args) => JSON.parse((await as(name, [...args, '--json'])).stdout);
  const propose = (action, args, ...flags) =>
    json('assistant', 'propose', action, '--args', JSON.stringify(args), ...flags);

  beforeAll(async () => {
    await runCommand(['init'], { cwd });
    await server.start({});
    for (const name of ['assistant', 'reviewer', 'lead'])
      tokens[name] = (await runCommand(['token', 'create', name], { cwd })).stdout;
  });
  afterAll(() => server.stop());

  test('`token create` prints only the token, and a second init changes nothing', async () => {
    expect(tokens.assistant).toMatch(/^[\w-]+\.[\w-]+\.[\w-]+\n$/);
    expect(await runCommand(['init'], { cwd })).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('exists already'),
    });
  });

  test('a plain read passes, a sensitive read asks one person, and a deletion asks two', async () => {
    expect(await propose('read_note', { path: 'welcome.md' })).toMatchObject({ status: 'executed' });
    const sensitive = await propose('read_note', { path: 'x/../private/salaries.md' });
    expect(sensitive).toMatchObject({ status: 'pending' });
    expect(await json('reviewer', 'approve', sensitive.id, '--digest', sensitive.digest)).toMatchObject({
      status: 'executed',
    });

    const deletion = await propose('delete_note', { path: 'welcome.md' }, '--key', '1', '--source', 'chat 4');
    expect(await as('reviewer', ['approve', deletion.id], '')).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining('Not approved'),
    });
    const { stdout } = await as('reviewer', ['approve', deletion.id], 'y\n');
    for (const shown of [
      /^Target +note\/welcome\.md$/m,
      /^Environment +local/m,
      /^Effect +IRREVERSIBLE$/m,
      /^Recovery +Restore the note from a backup\.$/m,
      /^Source \(untrusted: the agent's claim\)\n.*\n.*chat 4/m,
      /^Observed state \(untrusted[^]*"sha256"/m,
      /^Exact request \(untrusted[^]*welcome\.md/m,
      /More are needed/,
    ]) {
      expect(stdout).toMatch(shown);
    }
    expect(existsSync(join(cwd, 'notes', 'welcome.md'))).toBe(true);
    expect(await as('lead', ['approve', deletion.id, '--yes'])).toMatchObject({ exitCode: 0 });
    expect(existsSync(join(cwd, 'notes', 'welcome.md'))).toBe(false);
  });

  test('scenario 32: a long argument is shown whole, and escapes and hidden characters for what they are', async () => {
    const text = `\u001b[2J\u009b31m\u202Egnp.exe\u200B\u{E0041}<b>\r${'long '.repeat(10_000)}THE END`;
    writeFileSync(join(cwd, 'args.json'), `\uFEFF${JSON.stringify({ path: 'a\u202Eb.md', text })}\r\n`);
    const { id } = await json(
      'assistant',
      'propose',
      'write_note',
      '--args',
      '@args.json',
      '--key',
      'hostile',
    );
    const outputs = [['show', id], ['show', id, '--json'], ['list']].map(
      async (args) => (await as('reviewer', args)).stdout,
    );
    const [shown, asJson, listed] = await Promise.all(outputs);
    for (const output of [shown, asJson, listed]) expect(output).not.toMatch(/[^\P{C}\n]/u);
    expect(shown).toContain(
      `<U+001B>[2J<U+009B>31m<U+202E>gnp.exe<U+200B><U+E0041><b><U+000D>${'long '.repeat(10_000)}THE END`,
    );
    expect(listed).toContain('note/a<U+202E>b.md');
    expect(JSON.parse(asJson).args.text).toBe(text);
  });

  test('reject, revise, cancel, stop, resume and undo each do what they say', async () => {
    const write = (text) => overHttp('assistant').propose('write_note', { path: 'plan.md', text });
    writeFileSync(join(cwd, 'notes', 'plan.md'), 'first');
    expect(await json('reviewer', 'reject', (await write('a')).id, '--reason', 'No.')).toMatchObject({
      status: 'rejected',
    });
    expect(await json('assistant', 'cancel', (await write('b')).id)).toMatchObject({ status: 'cancelled' });

    const stop = await json('lead', 'stop', '--action', 'write_note');
    onTestFinished(() => overHttp('lead').resume(stop));
    expect((await as('reviewer', ['stop', '--list'])).stdout).toMatch(
      new RegExp(`${stop.id} +action write_note +lead`),
    );
    expect(await as('reviewer', ['approve', (await write('c')).id, '-y'])).toMatchObject({ exitCode: 2 });
    await as('lead', ['resume', stop.id]);

    const edited = await json(
      'reviewer',
      'revise',
      (await write('d')).id,
      '--args',
      '{"path": "plan.md", "text": "second"}',
    );
    await as('lead', ['approve', edited.id, '-y']);
    expect(readFileSync(join(cwd, 'notes', 'plan.md'), 'utf8')).toBe('second');
    await as('reviewer', [
      'approve',
      (await json('lead', 'undo', edited.id, '--reason', 'Too soon.')).id,
      '-y',
    ]);
    expect(readFileSync(join(cwd, 'notes', 'plan.md'), 'utf8')).toBe('first');
  });

  test('a mistake gets one line that names its cause', async () => {
    const mistakes = [
      [run(['list'], { cwd }), /Set COUNTERSIGN_TOKEN/],
      [runCommand(['token', 'create', 'reviwer'], { cwd }), /Did you mean "reviewer"/],
      [runCommand(['token', 'revoke', 'nobody'], { cwd }), /no token, id or name/],
      [runCommand(['check', '--config', 'missing.yaml'], { cwd }), /Cannot read missing\.yaml/],
      [
        run(['serve', '--port', new URL(url()).port, '--log-level', 'error'], { cwd }),
        /Choose another --port/,
      ],
      [as('assistant', ['propose', 'read_note', '--args', '{path: 1}']), /--args: This is not valid JSON/],
      [as('reviewer', ['show', '../stops']), /is not an id/],
      [
        as('reviewer', ['resolve', `${'0'.repeat(24)}-1`, '--outcome', 'done', '--reason', 'x']),
        /needs the role operator/,
      ],
    ];
    for (const [running, cause] of mistakes) {
      const { exitCode, stderr } = await running;
      expect([exitCode, stderr.trim().split('\n')]).toEqual([1, [expect.stringMatching(cause)]]);
    }
  });
});

test('`check --cases` passes the example, and names the line of a case that fails', async () => {
  const example = (name) => join(ROOT, 'examples', 'refunds', name);
  const check = (cases) =>
    runCommand(['check', '--config', example('countersign.yaml'), '--cases', cases], { cwd });
  expect(await check(example('cases.yaml'))).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining('5 of 5 cases pass'),
  });
  writeFileSync(join(cwd, 'wrong.yaml'), readFileSync(example('cases.yaml'), 'utf8').replace('4001', '4000'));
  expect(await check('wrong.yaml')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(
      /wrong\.yaml:17:\d+: .*"a large refund asks two" expected ask 2, but got ask finance 1/,
    ),
  });
});

test('the demo starts with waiting proposals, and the steps that it prints execute one', async () => {
  const demo = await startServing(['demo', '--port', '0']);
  onTestFinished(() => demo.stop());
  await expect.poll(() => demo.output.stdout).toContain('Ctrl-C');
  const exported = demo.output.stdout.matchAll(/^ +export (\w+)=(\S+)$/gm);
  const env = Object.fromEntries([...exported].map(([, name, value]) => [name, value]));
  const [, id] = /countersign approve (\S+)/.exec(demo.output.stdout);
  expect(
    JSON.parse((await runCommand(['list', '--status', 'pending', '--json'], { env })).stdout).items,
  ).toHaveLength(3);
  expect((await run(['approve', id], { env, input: 'y\n' })).stdout).toMatch(
    /Status +executed\nReference +re_1/,
  );
});
