import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { InputError, sha256 } from '@countersign/core';
import { describe, expect, it } from 'vitest';
import { connect, faultsOf, folderWith } from '../connection.fixture.ts';

async function script(body, { settings, ...options } = {}) {
  const folder = folderWith({
    'bin/tool': `#!/bin/sh\n${body}\n`,
    'work/plan.txt': 'plan',
    'work/other.txt': 'plan',
  });
  chmodSync(join(folder, 'bin/tool'), 0o755);
  const given = { program: './bin/tool', cwd: 'work', ...settings };
  return { ...(await connect('command', given, { folder, ...options })), at: (path) => join(folder, path) };
}

describe("a command's arguments", () => {
  it('arrive one for one, whatever they hold', async () => {
    const tool = await script(`printf '[%s]' "$@"; cat`);
    const step = { args: ['{{ args.text }}', '--n={{ args.n }}', ''], stdin: '{{ args.n }}' };
    const answer = await tool.write(step, { text: 'a b; $(echo c) *\n"', n: -1 });
    expect(answer).toEqual({ outcome: 'done', result: { stdout: '[a b; $(echo c) *\n"][--n=-1][]-1' } });
  });

  it.each(['--force', '-', '@options', 'a\0b', 'x'.repeat(200_000)])(
    'cannot be an option or unsendable (%#)',
    async (text) => {
      await expect((await script('')).prepare({ args: ['{{ args.text }}'] }, { text })).rejects.toThrow(
        InputError,
      );
    },
  );

  it('cannot become an option by being empty, or several by being a list', async () => {
    const tool = await script('');
    await expect(tool.prepare({ args: ['{{ args.text }}-rf'] }, { text: '' })).rejects.toThrow(InputError);
    await expect(tool.prepare({ args: ['{{ args.text }}'] }, { text: ['a', 'b'] })).rejects.toThrow();
  });

  it.each([
    [{ args: ['--{{ args.name }}'] }, 'write', /may not name an option/],
    [{ args: ['-f{{ args.name }}'] }, 'write', /may not name an option/],
    [{ args: [], no_effect_exit_codes: [2] }, 'observe', /may only read/],
    [{ args: [], absent_exit_codes: [2] }, 'write', /does not take/],
  ])('do not load as %j for %s', (step, use, message) => {
    expect(faultsOf('command', step, { use })).toMatch(message);
  });
});

describe("a command's request", () => {
  const APPLY = { args: ['{{ args.file }}'], files: ['{{ args.file }}'] };

  it('holds no credential, and the program gets nothing but what is configured', async () => {
    const options = { write: { env: { TOKEN: 'writer' } } };
    const env = await connect('command', { program: 'env', env: { REGION: 'eu' } }, options);
    const prepared = await env.prepare({ args: [] });
    expect(JSON.stringify(prepared)).not.toContain('writer');
    const lines = (await env.send(prepared)).result.stdout.trim().split('\n');
    expect(lines.sort()).toEqual([
      'LANG=C.UTF-8',
      'PATH=/usr/local/bin:/usr/bin:/bin',
      'REGION=eu',
      'TOKEN=writer',
    ]);
  });

  it.each([
    [
      'the program is edited',
      (tool) => writeFileSync(tool.at('bin/tool'), '#!/bin/sh\ntouch ran # edited\n'),
    ],
    ['a file is edited', (tool) => writeFileSync(tool.at('work/plan.txt'), 'edited')],
    [
      'a symlink is repointed',
      (tool) => {
        unlinkSync(tool.at('work/link'));
        symlinkSync('other.txt', tool.at('work/link'));
      },
    ],
  ])('is stale once %s', async (_change, change) => {
    const tool = await script('touch ran');
    symlinkSync('plan.txt', tool.at('work/link'));
    const prepared = await tool.prepare(APPLY, { file: 'link' });
    expect(prepared.request.files).toEqual([{ path: 'link', real_path: 'plan.txt', sha256: sha256('plan') }]);
    expect(prepared.aliases).toEqual([{ name: 'link', real: 'plan.txt' }]);
    change(tool);
    expect(await tool.send(prepared)).toMatchObject({ outcome: 'stale' });
    expect(existsSync(tool.at('work/ran'))).toBe(false);
  });

  it.each(['../bin/tool', 'link/../plan.txt'])('cannot name the file %s', async (file) => {
    await expect((await script('')).prepare(APPLY, { file })).rejects.toThrow(InputError);
  });

  it('names a program that is missing', async () => {
    const tool = await script('', { settings: { program: './bin/none' } });
    await expect(tool.prepare({ args: [] })).rejects.toThrow(/no executable program at .*bin\/none/);
  });
});

describe("a command's ending", () => {
  const EXIT = 'echo "$2"; echo why >&2; exit $1';

  it('is unknown for a write unless its exit code is listed as having no effect', async () => {
    const tool = await script(EXIT);
    const exit = (code) => tool.write({ args: [code], no_effect_exit_codes: [2] });
    expect(await exit('1')).toMatchObject({ outcome: 'unknown', detail: 'why\n' });
    expect(await exit('2')).toMatchObject({ outcome: 'failed', result: { exit_code: 2, stderr: 'why\n' } });
    expect(await tool.read({ args: ['1'] })).toMatchObject({ outcome: 'failed' });
  });

  it('gives an observation its JSON, absence by a listed code, or an error', async () => {
    const tool = await script(EXIT);
    const observe = async (...args) =>
      (await tool.observe({ args, output: 'json', absent_exit_codes: [4] })).value;
    expect([await observe('0', '{"a":1}'), await observe('4')]).toEqual([{ a: 1 }, null]);
    await expect(observe('1')).rejects.toThrow(/exited with 1. why/);
    await expect(observe('0', 'null')).rejects.toThrow(/printed null/);
    expect(await observe('0', '[9007199254740993, 0.1234567890123456789]')).toEqual([
      '9007199254740993',
      '0.1234567890123456789',
    ]);
  });

  it('is done for a write that succeeded with unreadable output', async () => {
    const answer = await (await script(EXIT)).write({ args: ['0', '{'], output: 'json' });
    expect(answer).toMatchObject({ outcome: 'done', result: null, warnings: [expect.any(String)] });
  });

  it('is failed if the program could not be started', async () => {
    const tool = await script('');
    writeFileSync(tool.at('bin/tool'), `#!${tool.at('bin/none')}\n`);
    expect(await tool.write({ args: [] })).toMatchObject({ outcome: 'failed', code: 'target_unreachable' });
  });

  it('is unknown when the program runs out of time or prints too much', async () => {
    const slow = await script('sleep 30', { timeoutMs: 50 });
    expect(await slow.write({ args: [] })).toEqual({
      outcome: 'unknown',
      message: 'The program ran out of time.',
      detail: '',
    });
    const loud = await script('yes', { settings: { max_output: '1KiB' } });
    expect(await loud.write({ args: [] })).toMatchObject({
      outcome: 'unknown',
      message: 'The program printed too much.',
    });
  });

  it('takes the processes that it started with it', async () => {
    const tool = await script('sleep 100 & echo $! > pid.new; mv pid.new pid; wait');
    const controller = new AbortController();
    const answer = tool.write({ args: [] }, {}, { signal: controller.signal });
    await expect.poll(() => existsSync(tool.at('work/pid'))).toBe(true);
    controller.abort();
    expect(await answer).toMatchObject({ outcome: 'unknown' });
    const pid = Number(readFileSync(tool.at('work/pid'), 'utf8'));
    await expect.poll(() => isRunning(pid)).toBe(false);
  });
});

/** In a container nobody may collect a dead orphan, so Linux's word for that counts as ended. */
function isRunning(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}

describe('many observations at once', () => {
  it('take turns, so that they start a bounded number of programs', async () => {
    const tool = await script('touch running.$$; until [ -e go ]; do sleep 0.1; done; rm running.$$', {
      timeoutMs: 60_000,
    });
    const { request } = await tool.prepare({ args: [] }, {}, { use: 'observe' });
    const observe = (signal) => tool.connector.observe(request, { signal });
    const running = Array.from({ length: 32 }, () => observe(new AbortController().signal));
    const givingUp = new AbortController();
    const waiting = observe(givingUp.signal).catch((error) => error);
    await expect
      .poll(() => readdirSync(tool.at('work')).filter((name) => name.startsWith('running')).length)
      .toBeGreaterThanOrEqual(32);

    givingUp.abort('It never started.');
    writeFileSync(tool.at('work/go'), '');
    expect(await waiting).toBe('It never started.');
    await Promise.all(running);
  });
});

describe('with result_exit_codes', () => {
  const ANY = { args: ['{{ args.code }}'], result_exit_codes: 'any' };
  const TESTS = 'seq 500; echo "1 failed" >&2; exit $1';

  it('each code is a result with both outputs whole, for a write, a read and an observation', async () => {
    const tool = await script(TESTS);
    const stdout = Array.from({ length: 500 }, (_, index) => `${index + 1}\n`).join('');
    for (const code of [0, 1, 255]) {
      const result = { exit_code: code, stdout, stderr: '1 failed\n' };
      expect(await tool.write(ANY, { code })).toEqual({ outcome: 'done', result });
      expect(await tool.read(ANY, { code })).toEqual({ outcome: 'done', result });
      expect((await tool.observe(ANY, { code })).value).toEqual(result);
    }
  });

  it('a code that is not listed, or that another key names, is no result', async () => {
    const tool = await script(TESTS);
    const outcomeOf = async (more, code) => (await tool.write({ ...ANY, ...more }, { code })).outcome;
    expect(await outcomeOf({ result_exit_codes: [1] }, 1)).toBe('done');
    expect(await outcomeOf({ result_exit_codes: [1] }, 2)).toBe('unknown');
    expect(await outcomeOf({ no_effect_exit_codes: [2] }, 2)).toBe('failed');
    expect((await tool.observe({ ...ANY, absent_exit_codes: [2] }, { code: 2 })).value).toBeNull();
    expect(faultsOf('command', { args: [], result_exit_codes: [2], no_effect_exit_codes: [2] })).toMatch(
      /one list/,
    );
    expect(faultsOf('command', ANY, { use: 'reconcile' })).toMatch(/absent_exit_codes/);
  });

  it.each([
    ['kill -KILL $$', {}],
    ['sleep 60', { timeoutMs: 50 }],
    ['yes >&2', { settings: { max_output: '1KiB' } }],
  ])('"%s" is still no result', async (body, options) => {
    const tool = await script(body, options);
    const answer = await tool.write(ANY, { code: 0 });
    expect([answer.outcome, answer.result]).toEqual(['unknown', undefined]);
    await expect(tool.observe(ANY, { code: 0 })).rejects.toThrow(/The program/);
  });

  it('JSON is parsed where there is some, and odd bytes deny only an observation', async () => {
    const tool = await script(`printf "$1"; exit 1`);
    const stdoutOf = async (code) => (await tool.write({ ...ANY, output: 'json' }, { code })).result.stdout;
    expect(await stdoutOf('{"errors":["E1"]}')).toEqual({ errors: ['E1'] });
    expect(await stdoutOf('Crashed \\377')).toBe('Crashed \uFFFD');
    await expect(tool.observe(ANY, { code: '\\377' })).rejects.toThrow(/not UTF-8/);
  });
});
