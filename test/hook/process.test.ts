import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ROOT, run } from '../support/program.ts';
import { openWorkplace, verdictOf } from './workplace.ts';

const BLOCKED = { exitCode: 2, stdout: '', stderr: expect.stringContaining('Countersign') };

let place, developer;
beforeAll(async () => {
  place = await openWorkplace();
  ({ developer } = place);
});
afterAll(() => place?.close());

/** Gemini reads standard error only if standard output is blank. */
const replyToGemini = ({ stdout, stderr }) => JSON.parse(stdout.trim() || stderr);

describe.for(['claude-code', 'gemini'])('the command line for %s fails closed', (agent) => {
  function expectBlocked(ended, words = 'Countersign') {
    const reason = expect.stringContaining(words);
    expect(ended.exitCode).toBe(2);
    if (agent === 'gemini') expect(replyToGemini(ended)).toEqual({ decision: 'deny', reason });
    else expect(ended).toMatchObject({ stdout: '', stderr: reason });
  }
  const withNode = (words) => (command) => command.replace(process.execPath, () => words);

  test.for([
    ['input that is cut off', '{"hook_event_name": "Bef'],
    ['huge input', Buffer.alloc(65 * 1024 * 1024, ' ')],
    ['an unknown event', '{"hook_event_name": "toString"}'],
    ['no Node', '{}', withNode('/missing/node')],
    ['no program', '{}', (command) => command.replace('hook.cjs', 'missing.cjs')],
    ['a kill', '{}', withNode(`/bin/sh -c 'kill -9 $$'`)],
  ])('on %s', async ([, input, change = (command) => command]) => {
    expectBlocked(await place.launch(change(place.commandOf(agent)), input).ended);
  });

  test('at its own deadline, if its input never ends', async () => {
    const hurry = join(place.home, 'hurry.cjs');
    writeFileSync(
      hurry,
      'const real = setTimeout; globalThis.setTimeout = (call, ms) => real(call, ms / 1e4);',
    );
    const command = withNode(`${process.execPath} --require=${hurry}`)(place.commandOf(agent));
    expectBlocked(await place.launch(command).ended, 'no answer after 320 seconds');
  });
});

test('a mistyped flag blocks the call', async () => {
  expect(await run(['hook', 'gemini', '--wiat', '1'], { env: { HOME: place.home } })).toMatchObject(BLOCKED);
});

describe('a hook that waits', () => {
  async function launchWaiting({ inShell = false } = {}) {
    const talk = place.converse('gemini');
    const installed = place.commandOf('gemini');
    const command = inShell ? installed : installed.replace(process.execPath, `exec ${process.execPath}`);
    const hook = place.launch(command, JSON.stringify(talk.shell('make').message));
    onTestFinished(() => void hook.child.kill('SIGKILL'));
    return { ...hook, proposal: await developer.until((await talk.recorded(1))[0], 'pending') };
  }

  test('denies the call on a signal, and withdraws its proposal', async () => {
    const { child, ended, proposal } = await launchWaiting();
    child.kill('SIGTERM');
    expect((await ended).exitCode).toBe(2);
    expect(replyToGemini(await ended)).toEqual({
      decision: 'deny',
      reason: expect.stringContaining('SIGTERM'),
    });
    expect(await developer.read(proposal)).toMatchObject({ status: 'cancelled' });
  });

  test('does the same when only its shell is killed', async () => {
    const { child, ended, proposal } = await launchWaiting({ inShell: true });
    child.kill('SIGKILL');
    expect(replyToGemini(await ended)).toMatchObject({ decision: 'deny' });
    expect(await developer.read(proposal)).toMatchObject({ status: 'cancelled' });
  });

  test('leaves a denial behind if it is killed with its shell', async () => {
    const { child, ended } = await launchWaiting();
    child.kill('SIGKILL');
    expect(replyToGemini(await ended)).toMatchObject({ decision: 'deny' });
  });

  test('starts nothing for an agent that has gone', async () => {
    const { child, ended, proposal } = await launchWaiting();
    child.stdout.destroy();
    await developer.vote(proposal);
    await ended;
    expect(await developer.read(proposal)).toMatchObject({ status: 'cancelled' });
  });

  test('lets a call go on that is approved meanwhile', async () => {
    const { ended, proposal } = await launchWaiting();
    await developer.vote(proposal);
    expect(verdictOf('gemini', replyToGemini(await ended))).toMatchObject({ runs: true });
  });
});

test("the hook's own entry loads no library and none of the server", () => {
  const source = readFileSync(join(ROOT, 'dist/hook.cjs'), 'utf8');
  const sources = [...source.matchAll(/^\/\/ (\S+\.[jt]s)$/gm)].map(([, path]) => path);
  expect(sources.filter((path) => !path.startsWith('packages/cli/src/hook/'))).toEqual([]);
  expect(source.match(/require\("(?!node:)/g)).toBeNull();
});

test('none of that tripped a breaker, and the log verifies', async () => {
  expect(await developer.stops()).toEqual([]);
  expect(await place.system.verify()).toMatchObject({ ok: true });
});
