import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { codeBlocksOf } from '../manual/pages.ts';
import { runCommand } from '../support/command.ts';
import { ROOT } from '../support/program.ts';
import { openWorkplace, SETTINGS } from './workplace.ts';

const AGENTS = Object.keys(SETTINGS);
const WAITING = { waitSeconds: 30 };
const patchOf = (...lines) => ({ command: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

let place, developer;
beforeAll(async () => {
  place = await openWorkplace();
  ({ developer } = place);
  place.write('README.md', 'A shop.\n');
  place.write('src/a b.js', 'export {};\n');
  place.write('.env', 'KEY=1\n');
  symlinkSync(join(place.system.folder, 'hooks/codex.token'), join(place.project, 'notes.txt'));
  symlinkSync(place.system.folder, join(place.project, 'docs'));
});
afterAll(() => place.close());

async function listen(answer) {
  const server = createServer(answer);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url, close };
}

async function edit(proposal, changes) {
  const args = { ...proposal.args, ...changes };
  const revision = await developer.post(`/v1/proposals/${proposal.id}/revise?wait=30`, { args });
  expect(await developer.vote(revision)).toMatchObject({ status: 'approved' });
  return revision;
}

describe.for(AGENTS)('%s', (agent) => {
  test('a harmless command runs at once, through the installed command line', async () => {
    const talk = place.converse(agent);
    const call = talk.shell('cat README.md');
    const { stdout, exitCode } = await place.launch(place.commandOf(agent), JSON.stringify(call.message))
      .ended;
    expect([exitCode, stdout]).toEqual([
      0,
      {
        'claude-code': '{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"allow"}}',
        codex: '',
        gemini: '{"decision":"allow"}',
        cursor: '{"permission":"allow"}',
      }[agent],
    ]);
    await call.after({ tool_response: 'A shop.', tool_output: 'A shop.' });
    expect(await talk.recorded(1)).toMatchObject([{ status: 'executed', agent, allowedBy: ['harmless'] }]);
  });

  test('any other command waits for the person, and a rejection reaches the model', async () => {
    const talk = place.converse(agent);
    const verdict = talk.shell('git status; rm -r src').before(WAITING);
    const [proposal] = await talk.recorded(1);
    await developer.reject(await developer.until(proposal, 'pending'), 'Keep src.');
    expect(await verdict).toMatchObject({ runs: false, reason: expect.stringContaining('Keep src.') });
  });

  test('a repeat joins the proposal that was still waiting, and runs once', async () => {
    const talk = place.converse(agent);
    const first = await talk.asked(talk.shell('npm publish'));
    expect(await talk.asked(talk.shell('npm publish'))).toMatchObject({ id: first.id });
    await talk.event('stop');
    await developer.vote(first);
    expect(await talk.shell('npm publish').before()).toMatchObject({ runs: true });
    expect((await talk.asked(talk.shell('npm publish'))).id).not.toBe(first.id);
  });

  test("a reviewer's edit runs in place of the call, or the model is told to make it", async () => {
    const talk = place.converse(agent);
    const call = talk.shell('rm -r src');
    const revision = await edit(await talk.asked(call), { command: 'rm -r build' });
    const verdict = await call.before();
    if (agent === 'cursor') {
      expect(verdict).toMatchObject({ runs: false, reason: expect.stringContaining('\nrm -r build') });
      expect(await talk.shell('rm -r src').before()).toMatchObject({ runs: false });
      expect(await talk.shell('rm -r build').before()).toMatchObject({ runs: true });
    } else {
      expect(verdict).toMatchObject({ runs: true, input: { command: 'rm -r build' } });
      const { reply } = await call.after({ tool_input: verdict.input });
      expect(reply.hookSpecificOutput.additionalContext).toContain('rm -r build');
    }
    expect(await developer.read(revision)).toMatchObject({
      status: agent === 'cursor' ? 'executing' : 'executed',
    });
  });
});

describe('the starter', () => {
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
});

describe('the record', () => {
  test('a failing test is an ordinary result, ten times over', async () => {
    const talk = place.converse('claude-code');
    for (let round = 0; round < 10; round++) {
      const call = talk.shell('npm test');
      await talk.started(call);
      await call.after({ error: 'Exit code 1\n2 failed' }, 'PostToolUseFailure');
    }
    const failing = { status: 'executed', result: { failed: true, output: 'Exit code 1\n2 failed' } };
    expect(await talk.recorded(10)).toMatchObject(Array(10).fill(failing));
  });

  test('equal calls side by side are paired with their ends, though Gemini gives no id', async () => {
    const talk = place.converse('gemini');
    const calls = ['ls', 'ls', 'pwd', 'ls'].map((command) => talk.shell(command));
    expect(await Promise.all(calls.map((call) => call.before()))).toMatchObject(
      Array(4).fill({ runs: true }),
    );
    await Promise.all(
      calls.map((call) => call.after({ tool_response: { llmContent: call.message.tool_input.command } })),
    );
    for (const { args, result } of await talk.recorded(4)) expect(result).toEqual({ output: args.command });
  });

  test('a command with no word of its end is unknown, jams nothing, and is settled by a late word', async () => {
    const talk = place.converse('codex');
    const call = talk.shell('npm run dev');
    const proposal = await talk.started(call);
    await talk.event('Interrupt');
    expect(await developer.read(proposal)).toMatchObject({ status: 'unknown' });
    await talk.started(talk.shell('npm run dev'));
    await call.after({ tool_response: 'Stopped.' });
    expect(await developer.read(proposal)).toMatchObject({
      status: 'executed',
      result: { output: 'Stopped.' },
    });
  });

  test('a command that Gemini says was cancelled is unknown, as if it had said nothing', async () => {
    const talk = place.converse('gemini');
    const call = talk.shell('make install');
    const proposal = await talk.started(call);
    const llmContent = '<untrusted_context>\nCommand was cancelled by user before it could complete.';
    await call.after({ tool_response: { llmContent } });
    expect(await developer.read(proposal)).toMatchObject({ status: 'unknown' });
  });

  test('a patch that silently failed had no effect, even once a second has changed the file', async () => {
    const talk = place.converse('codex');
    place.write('price.txt', '1\n');
    const [first, second] = ['+2', '+3'].map((line) =>
      talk.call('apply_patch', patchOf('*** Update File: price.txt', '-1', line)),
    );
    const proposals = [await talk.started(first), await talk.started(second)];
    place.write('price.txt', '3\n');
    await second.after({ tool_response: 'Success.' });
    await talk.event('stop');
    const ended = await Promise.all(proposals.map(developer.read));
    expect(ended).toMatchObject([{ final: true, outcome: 'none' }, { outcome: 'done' }]);
  });

  test("a call that Cursor's own prompt refused had no effect", async () => {
    const talk = place.converse('cursor');
    const call = talk.shell('make');
    const proposal = await talk.started(call);
    await call.after({ failure_type: 'permission_denied', error_message: 'Skipped' }, 'postToolUseFailure');
    expect(await developer.read(proposal)).toMatchObject({ final: true, outcome: 'none' });
  });

  test('a read with no word of its end leaves nothing for an operator to settle', async () => {
    const talk = place.converse('gemini');
    await talk.call('read_file', { file_path: 'README.md' }).before();
    await talk.event('stop');
    expect(await talk.recorded(1)).toMatchObject([{ final: true }]);
  });

  test('a command that Codex turns into a patch ends when the patch is asked about', async () => {
    const talk = place.converse('codex');
    const patch = patchOf('*** Add File: via-shell.txt', '+hi');
    const shell = talk.shell(`apply_patch <<'END'\n${patch.command}\nEND`);
    const proposal = await talk.started(shell);
    await talk.asked(talk.call('apply_patch', patch, { parent_tool_use_id: shell.message.tool_use_id }));
    expect(await developer.read(proposal)).toMatchObject({ final: true });
  });

  test('the end of a session withdraws what still waits', async () => {
    const talk = place.converse('gemini');
    const proposal = await talk.asked(talk.shell('make'));
    await talk.event('end');
    expect(await developer.read(proposal)).toMatchObject({ status: 'cancelled' });
  });

  test('a wait outlasts an outage, and an outcome that met no server is sent at the end of the turn', async () => {
    const talk = place.converse('claude-code');
    let [isDown, dropped] = [false, 0];
    const { url } = await listen(async (request, response) => {
      if (isDown) return void (dropped++, request.socket.destroy());
      const body = Buffer.concat(await request.toArray());
      const { method, headers } = request;
      const answer = await fetch(place.system.url + request.url.replace(/wait=25/, 'wait=0'), {
        method,
        headers,
        body: method === 'POST' ? body : undefined,
      });
      response.writeHead(answer.status).end(await answer.text());
    });
    const call = talk.shell('make');
    const verdict = call.before({ url, ...WAITING });
    const proposal = await developer.until((await talk.recorded(1))[0], 'pending');
    isDown = true;
    await expect.poll(() => dropped).toBeGreaterThan(0);
    await developer.vote(proposal);
    isDown = false;
    expect(await verdict).toMatchObject({ runs: true });
    isDown = true;
    expect(await call.after({ tool_response: { stdout: 'Built.' } }, 'after', { url })).toHaveProperty(
      'warning',
    );
    isDown = false;
    await call.after({}, 'Stop', { url });
    expect(await developer.read(proposal)).toMatchObject({
      status: 'executed',
      result: { output: 'Built.' },
    });
  });
});

describe('a file edit', () => {
  const replacing = (talk, file_path) => talk.call('Edit', { file_path, old_string: 'two', new_string: '2' });

  test('is reviewed as a diff of the real file, and its outcome says if something else was written', async () => {
    const talk = place.converse('claude-code');
    const path = place.write('src/naïve list.txt', 'one\r\ntwo\r\n');
    symlinkSync(path, join(place.project, 'list'));
    const call = replacing(talk, 'list');
    const proposal = await talk.started(call);
    expect(proposal).toMatchObject({
      summary: 'Files: change src/naïve list.txt',
      diff: { before: 'one\r\ntwo\r\n', after: 'one\r\n2\r\n' },
    });
    writeFileSync(path, 'other');
    await call.after({ tool_response: {} });
    expect(await developer.read(proposal)).toMatchObject({
      outcome: 'done',
      result: { differs_from_review: true },
    });
  });

  test.for([
    ['elsewhere', (path) => writeFileSync(path, 'two\nmore\n')],
    ['so that the edit no longer fits', (path) => writeFileSync(path, 'three\n')],
    ['into a link', (path) => (rmSync(path), symlinkSync(place.write('twin.txt', 'two\n'), path))],
  ])('goes stale if the file changes %s', async ([name, change]) => {
    const talk = place.converse('claude-code');
    const path = place.write(`${name}.txt`, 'two\n');
    const verdict = replacing(talk, path).before(WAITING);
    const proposal = await developer.until((await talk.recorded(1))[0], 'pending');
    change(path);
    await developer.vote(proposal);
    expect(await verdict).toMatchObject({ runs: false, reason: expect.stringContaining('stale') });
    expect(await developer.read(proposal)).toMatchObject({ status: 'stale' });
  });

  test("takes a reviewer's text as the tool's input, except in a patch", async () => {
    const path = place.write('edited.txt', 'one\ntwo\n');
    const editAfter = (proposal) =>
      edit(proposal, { files: [{ ...proposal.args.files[0], after: 'one\nII\n' }] });
    const [claude, codex] = [place.converse('claude-code'), place.converse('codex')];
    await editAfter(await claude.asked(replacing(claude, path)));
    const input = { file_path: path, old_string: 'one\ntwo\n', new_string: 'one\nII\n' };
    expect(await replacing(claude, path).before()).toMatchObject({ runs: true, input });

    const patch = (line) => codex.call('apply_patch', patchOf('*** Update File: edited.txt', '-two', line));
    await editAfter(await codex.asked(patch('+2')));
    expect(await patch('+2').before()).toMatchObject({
      runs: false,
      reason: expect.stringContaining('one\nII\n'),
    });
    expect(await patch('+II').before()).toMatchObject({ runs: true });
  });

  test('that is too large to review is refused, with advice', async () => {
    const call = place
      .converse('cursor')
      .call('Write', { file_path: 'big.txt', content: 'x'.repeat(5_000_000) });
    expect(await call.before()).toMatchObject({
      runs: false,
      reason: expect.stringContaining('smaller steps'),
    });
  });

  test('of several files is one proposal', async () => {
    const talk = place.converse('codex');
    place.write('old.txt', 'gone\n');
    const patch = patchOf('*** Add File: new.txt', '+hello', '*** Delete File: old.txt');
    expect(await talk.asked(talk.call('apply_patch', patch))).toMatchObject({
      summary: 'Files: create new.txt, delete old.txt',
      diff: { before: [{ text: null }, { text: 'gone\n' }], after: [{ text: 'hello\n' }, { text: null }] },
    });
  });
});

describe('the hook fails closed', () => {
  test.for([
    ['is down', undefined],
    ['is some web page', (_, response) => response.end('<html>')],
    [
      'says yes to everything',
      (_, response) => response.end('{"token":"t","id":"1","status":"approved","args":{}}'),
    ],
    ['fails', (_, response) => response.writeHead(500).end('{}')],
    [
      'breaks off',
      (_, response) => response.writeHead(200, { 'content-length': 9 }).write('{', () => response.destroy()),
    ],
  ])('if the server %s', async ([, answer]) => {
    const { url, close } = await listen(answer);
    if (!answer) await close();
    for (const agent of AGENTS)
      expect(await place.converse(agent).shell('ls').before({ url })).toMatchObject({ runs: false });
  });

  test.for(['', 'not.a.token'])('with the token %j', async (token) => {
    const folder = join(place.home, 'elsewhere');
    mkdirSync(join(folder, 'hooks'), { recursive: true });
    writeFileSync(join(folder, 'hooks/codex.token'), token);
    const verdict = await place.converse('codex').shell('ls').before({ folder });
    expect(verdict).toMatchObject({ runs: false, reason: expect.stringContaining('countersign init --for') });
  });

  test('under a stop', async () => {
    const stop = await developer.stop({ agent: 'cursor' });
    onTestFinished(() => developer.resume(stop));
    const { reply } = await place.converse('cursor').shell('ls').after({}, 'before');
    expect(reply).toMatchObject({ permission: 'deny', user_message: expect.stringContaining('stop --list') });
  });
});

test('a call whose budget is used up while it waits goes on waiting, and runs once that is approved too', async () => {
  const starter = readFileSync(join(ROOT, 'examples/coding-agent/countersign.yaml'), 'utf8');
  onTestFinished(() => place.system.reconfigure(starter));
  const budget = '{ name: budget, actions: [run_command], max: 1, window: 1h, then: ask, role: lead }';
  const withLead = starter.replace('people:\n', 'people:\n  lena: { roles: [lead] }\n');
  await place.system.reconfigure(`${withLead}\nlimits: [${budget}]\n`);
  const talk = place.converse('codex');
  const verdict = talk.shell('npm publish').before(WAITING);
  const proposal = await developer.until((await talk.recorded(1))[0], 'pending');
  expect(await talk.shell('ls').before()).toMatchObject({ runs: true });
  await developer.vote(proposal);
  await developer.until(proposal, 'pending');
  await (await place.system.withNewToken('lena')).vote(proposal);
  expect(await verdict).toMatchObject({ runs: true });
});

test('all of that tripped no breaker, and the log verifies', async () => {
  expect(await developer.stops()).toEqual([]);
  expect(await place.system.verify()).toMatchObject({ ok: true });
});
