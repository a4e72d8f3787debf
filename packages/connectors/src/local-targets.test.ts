import { chmodSync, existsSync, readFileSync, symlinkSync, unlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { LastingError } from './answers.ts';
import { connect, folderWith } from './connection.fixture.ts';

const MODULE = `import { writeFileSync } from 'node:fs';
export const observe = { echo: (input) => input };
export const apply = {
  save: (_, { options }) => writeFileSync(new URL('./acme-1/out', import.meta.url), options.site),
  echo: (input) => input,
  long: () => ({ id: 2n ** 63n }),
  busy: (_, { defer }) => defer('Slow down.', 1500),
};`;
const ENV = { TENANT: 'acme-1' };
const OPTIONS = { site: 'eu-${TENANT}' };

function workspace() {
  const folder = folderWith({ 'acme-1/tool': '#!/bin/sh\nprintf %s "$site" > out\n', 'main.js': MODULE });
  chmodSync(join(folder, 'acme-1/tool'), 0o755);
  return folder;
}

describe.each([
  ['command', { program: './${TENANT}/tool', cwd: '${TENANT}', env: OPTIONS }, { args: [] }],
  ['command', { program: 'tool', cwd: '${TENANT}', env: { PATH: '${TENANT}', ...OPTIONS } }, { args: [] }],
  ['files', { root: './${TENANT}' }, { write: 'out', content: 'eu-acme-1' }],
  ['module', { path: 'main.js', options: OPTIONS }, { call: 'save' }],
])('a write on %s with %j', (type, settings, step) => {
  it("uses the environment's values without showing them, and does not leave once it is held back", async () => {
    const folder = workspace();
    const out = join(folder, 'acme-1/out');
    const target = await connect(type, settings, { folder, env: ENV });
    const prepared = await target.prepare(step);
    expect(JSON.stringify({ ...prepared.request, content: undefined })).not.toContain('acme');

    expect(await target.send(prepared, { holdBack: AbortSignal.abort() })).toMatchObject({
      outcome: 'deferred',
    });
    expect(existsSync(out)).toBe(false);
    expect(await target.send(prepared)).toMatchObject({ outcome: 'done' });
    expect(readFileSync(out, 'utf8')).toBe('eu-acme-1');
  });
});

describe('a path from the environment', () => {
  it('is not quoted by an error', async () => {
    const files = await connect('files', { root: '${TENANT}/none' }, { folder: workspace(), env: ENV });
    await expect(files.prepare({ delete: 'a' })).rejects.toThrow('/${TENANT}/none, does not exist');
  });

  it('is stale once its symlink is repointed', async () => {
    const folder = folderWith({ 'one/a': '', 'two/a': '' });
    symlinkSync('one', join(folder, 'acme-1'));
    const files = await connect('files', { root: '${TENANT}' }, { folder, env: ENV });
    const prepared = await files.prepare({ delete: 'a' });
    unlinkSync(join(folder, 'acme-1'));
    symlinkSync('two', join(folder, 'acme-1'));
    expect(await files.send(prepared)).toMatchObject({ outcome: 'stale' });
  });
});

describe('files', () => {
  it('that wait for their turn are held back, and the others are written', async () => {
    const folder = folderWith();
    const files = await connect('files', { root: '.' }, { folder });
    const names = ['a', 'b', 'c'];
    const prepared = await Promise.all(names.map((write) => files.prepare({ write, content: '' })));
    const stop = new AbortController();
    const answers = prepared.map((one, index) =>
      files.send(one, index === 1 ? { holdBack: stop.signal } : {}),
    );
    stop.abort();
    expect((await Promise.all(answers)).map(({ outcome }) => outcome)).toEqual(['done', 'deferred', 'done']);
    expect(names.filter((name) => existsSync(join(folder, name)))).toEqual(['a', 'c']);
  });

  it.runIf(process.platform === 'linux')(
    'whose names are not UTF-8 are told apart, and no link leads to one',
    async () => {
      const folder = folderWith();
      const pathOf = (name) => Buffer.from(`${folder}/${name}`, 'latin1');
      for (const name of ['\xe4', '\xfc', '\xc3\xa9']) writeFileSync(pathOf(name), '');
      const files = await connect('files', { root: '.' }, { folder });
      expect((await files.observe({ list: '.' })).value.entries).toEqual([
        { name: 'é', type: 'file' },
        { name: '\uFFFD', type: 'file', name_hex: 'e4' },
        { name: '\uFFFD', type: 'file', name_hex: 'fc' },
      ]);
      symlinkSync(pathOf('\xe4'), join(folder, 'link'));
      await expect(files.prepare({ write: 'link', content: '' })).rejects.toThrow(/not UTF-8/);
    },
  );
});

describe('a command', () => {
  const shell = () => connect('command', { program: 'sh' });

  it('that exits with 0 and prints an error is in doubt', async () => {
    const [sh, step] = [await shell(), { args: ['-c', `echo '{"ok":false}'`], output: 'json' }];
    expect(await sh.write(step)).toMatchObject({ outcome: 'unknown', result: { ok: false } });
    expect(await sh.observe(step)).toMatchObject({ problem: expect.stringContaining('`ok` is false') });
  });

  it('gives the agent its reason, without addresses', async () => {
    expect(
      await (await shell()).write({ args: ['-c', 'echo 10.1.2.3:22 is locked >&2; exit 3'] }),
    ).toMatchObject({
      outcome: 'unknown',
      result: { exit_code: 3, stderr: '[address] is locked\n' },
    });
  });

  it('is not observed through text that would be altered, or by a first page', async () => {
    const sh = await shell();
    await expect(sh.observe({ args: ['-c', "printf '\\374'"] })).rejects.toThrow(LastingError);
    const step = { args: ['-c', `echo '{"items":[],"NextToken":"t"}'`], output: 'json' };
    expect((await sh.observe(step)).partial).toEqual(['items']);
    expect((await sh.observe({ ...step, one_page: true })).partial).toBeUndefined();
  });
});

it('a module can put a write off, return a bigint, and pass on an error inside a success', async () => {
  const module = await connect('module', { path: 'main.js' }, { folder: workspace() });
  expect(await module.write({ call: 'busy' })).toMatchObject({
    outcome: 'deferred',
    message: 'Slow down.',
    retryAfterMs: 1500,
  });
  expect((await module.write({ call: 'long' })).result).toEqual({ id: '9223372036854775808' });
  const step = { call: 'echo', input: { success: false } };
  expect([(await module.write(step)).outcome, (await module.read(step)).outcome]).toEqual([
    'unknown',
    'failed',
  ]);
});
