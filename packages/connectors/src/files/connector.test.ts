import { execFileSync } from 'node:child_process';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { InputError, sha256 } from '@countersign/core';
import { describe, expect, it } from 'vitest';
import { LastingError } from '../answers.ts';
import { connect, faultsOf, folderWith } from '../connection.fixture.ts';

const WRITE = { write: '{{ args.path }}', content: 'new' };
const MOVE = { move: 'a.txt', to: 'done/b.txt' };

async function workspace(settings = {}) {
  const folder = folderWith({
    'root/a.txt': 'old',
    'root/ci/run': 'test',
    'root/src/run': 'test',
    'root-x/secret': 's',
  });
  const at = (path) => join(folder, 'root', path);
  const connection = await connect('files', { root: 'root', ...settings }, { folder });
  return { ...connection, folder, at, textOf: (path) => fs.readFileSync(at(path), 'utf8') };
}

describe('a path', () => {
  it('is made canonical when it is one expression', async () => {
    const files = await workspace();
    expect((await files.prepare(WRITE, { path: 'src/..//ci/./run' })).request).toEqual({
      operation: 'write',
      root: files.at(''),
      path: 'ci/run',
      real_path: 'ci/run',
      current_sha256: sha256('test'),
      encoding: 'text',
      content: 'new',
    });
  });

  it.each([
    '',
    '.',
    '..',
    '../root-x/secret',
    'ci/../../x',
    'a\0b',
    'a\\b',
    'C:/x',
    'ci',
    'a.txt/x',
    'x'.repeat(300),
    `.countersign-${'0'.repeat(36)}.tmp`,
  ])('is refused when it is not a file inside the root (%#)', async (path) => {
    await expect((await workspace()).prepare(WRITE, { path })).rejects.toThrow(InputError);
  });

  it('is refused when it is absolute', async () => {
    const files = await workspace();
    await expect(files.prepare(WRITE, { path: files.at('a.txt') })).rejects.toThrow(/absolute/);
  });

  it.each(['', '.', '..', 'a/b', 'a\\b'])(
    'takes only a single name inside a longer path: %j',
    async (name) => {
      const step = { write: 'src/{{ args.name }}/x', content: '' };
      await expect((await workspace()).prepare(step, { name })).rejects.toThrow(/single name/);
    },
  );

  it.each(['out/secret', 'out/new', 'dangling', 'dangling/x', 'loop', 'pipe'])(
    'is refused through %s',
    async (path) => {
      const files = await workspace();
      fs.symlinkSync('../root-x', files.at('out'));
      fs.symlinkSync('../root-x/none', files.at('dangling'));
      fs.symlinkSync('loop', files.at('loop'));
      execFileSync('mkfifo', [files.at('pipe')]);
      await expect(files.prepare(WRITE, { path })).rejects.toThrow(InputError);
      await expect(files.observe({ read: path })).rejects.toThrow(
        path === 'pipe' ? LastingError : InputError,
      );
    },
  );

  it('reports a symlink, writes through it, and is stale once it is repointed', async () => {
    const files = await workspace();
    fs.symlinkSync('ci', files.at('link'));
    const prepared = await files.prepare(WRITE, { path: 'link/run' });
    expect(prepared.aliases).toEqual([{ name: 'link/run', real: 'ci/run' }]);
    fs.unlinkSync(files.at('link'));
    fs.symlinkSync('src', files.at('link'));
    expect(await files.send(prepared)).toMatchObject({ outcome: 'stale' });
    expect(await files.write(WRITE, { path: 'link/run' })).toMatchObject({ outcome: 'done' });
    expect([files.textOf('ci/run'), files.textOf('src/run')]).toEqual(['test', 'new']);
  });
});

describe('reading files', () => {
  it('gives the content with its hash, or null', async () => {
    const files = await workspace();
    const file = { path: 'a.txt', real_path: 'a.txt', sha256: sha256('old'), size: 3 };
    expect((await files.observe({ read: 'a.txt' })).value).toEqual({ ...file, content: 'old' });
    expect((await files.observe({ read: 'a.txt', encoding: 'base64' })).value.content).toBe('b2xk');
    expect((await files.observe({ read: 'no/such' })).value).toBeNull();
    expect(await files.read({ read: 'none' })).toMatchObject({ outcome: 'failed', code: 'not_found' });
  });

  it('keeps text exact, and refuses what is not text', async () => {
    const files = await workspace();
    fs.writeFileSync(files.at('bom'), '\ufeffa\r\n');
    fs.writeFileSync(files.at('binary'), Buffer.from([0xff]));
    expect((await files.observe({ read: 'bom' })).value.content).toBe('\ufeffa\r\n');
    await expect(files.observe({ read: 'binary' })).rejects.toThrow(/not UTF-8/);
  });

  it('bounds content, but hashes a file of any size', async () => {
    const files = await workspace({ max_size: '2B' });
    await expect(files.observe({ read: 'a.txt' })).rejects.toThrow(/larger than 2 bytes/);
    await expect(files.prepare(WRITE, { path: 'b' })).rejects.toThrow(/larger than 2 bytes/);
    expect((await files.observe({ read: 'a.txt', encoding: 'none' })).value).toMatchObject({
      size: 3,
      content: null,
    });
  });

  it('lists a folder in a stable order', async () => {
    expect((await (await workspace()).read({ list: '.' })).result.entries).toEqual([
      { name: 'a.txt', type: 'file' },
      { name: 'ci', type: 'folder' },
      { name: 'src', type: 'folder' },
    ]);
  });
});

describe('changing files', () => {
  it('replaces a file whole, keeps its mode and leaves nothing behind', async () => {
    const files = await workspace();
    fs.chmodSync(files.at('ci/run'), 0o750);
    const prepared = await files.prepare(WRITE, { path: 'ci/run' });
    expect(prepared.conditional).toBe(false);
    expect(await files.send(prepared)).toMatchObject({ outcome: 'done', result: { sha256: sha256('new') } });
    expect(fs.statSync(files.at('ci/run')).mode & 0o777).toBe(0o750);
    expect(fs.readdirSync(files.at('ci'))).toEqual(['run']);
  });

  it('makes one file of two creations, even from two executors', async () => {
    const files = await workspace();
    const other = await connect('files', { root: files.at('') });
    const prepared = await files.prepare(WRITE, { path: 'x/y/z' });
    expect(prepared).toMatchObject({ conditional: true, request: { current_sha256: null } });
    const answers = await Promise.all([files.send(prepared), other.send(prepared)]);
    expect(answers.map(({ outcome }) => outcome).sort()).toEqual(['done', 'stale']);
    expect(files.textOf('x/y/z')).toBe('new');
  });

  it('lets one of two replacements of one state through', async () => {
    const files = await workspace();
    const prepared = await files.prepare(WRITE, { path: 'a.txt' });
    const answers = await Promise.all([files.send(prepared), files.send(prepared)]);
    expect(answers.map(({ outcome }) => outcome)).toEqual(['done', 'stale']);
  });

  it.each([WRITE, MOVE, { delete: 'a.txt' }])('is stale after an edit: %j', async (step) => {
    const files = await workspace();
    const prepared = await files.prepare(step, { path: 'a.txt' });
    fs.writeFileSync(files.at('a.txt'), 'edited');
    expect(await files.send(prepared)).toMatchObject({ outcome: 'stale' });
    expect(files.textOf('a.txt')).toBe('edited');
    expect(fs.readdirSync(files.at(''))).toEqual(['a.txt', 'ci', 'src']);
  });

  it('moves and deletes, but never over another file', async () => {
    const files = await workspace();
    const blocked = await files.prepare({ move: 'ci/run', to: 'done/b.txt' });
    expect(await files.write(MOVE)).toMatchObject({ outcome: 'done' });
    expect(await files.send(blocked)).toMatchObject({ outcome: 'stale' });
    await expect(files.prepare({ move: 'ci/run', to: 'done/b.txt' })).rejects.toThrow(/never overwrites/);
    expect(files.textOf('done/b.txt')).toBe('old');
    expect(await files.write({ delete: 'done/b.txt' })).toMatchObject({ outcome: 'done' });
    expect(['a.txt', 'done/b.txt', 'ci/run'].map((path) => fs.existsSync(files.at(path)))).toEqual([
      false,
      false,
      true,
    ]);
  });

  it('does not delete a file by way of a symlink to it', async () => {
    const files = await workspace();
    fs.symlinkSync('a.txt', files.at('link'));
    await expect(files.prepare({ delete: 'link' })).rejects.toThrow(/is a symlink/);
  });

  it('writes base64 exactly or not at all', async () => {
    const files = await workspace();
    await files.write({ write: 'b', content: '/wA=', encoding: 'base64' });
    expect([...fs.readFileSync(files.at('b'))]).toEqual([255, 0]);
    await expect(files.prepare({ write: 'b', content: '/w*A', encoding: 'base64' })).rejects.toThrow(
      /not base64/,
    );
  });

  it.each([WRITE, { write: 'b', content: '' }, MOVE])(
    'confirms only once it has happened: %j',
    async (step) => {
      const files = await workspace();
      const prepared = await files.prepare(step, { path: 'a.txt' });
      expect(await files.confirm(prepared)).toEqual({ outcome: 'unknown' });
      const answer = await files.send(prepared);
      expect(await files.confirm(prepared)).toEqual({ outcome: 'done', result: answer.result });
    },
  );

  it("does not take somebody else's edit or deletion for its own", async () => {
    const files = await workspace();
    const [write, deletion] = [
      await files.prepare(WRITE, { path: 'a.txt' }),
      await files.prepare({ delete: 'ci/run' }),
    ];
    fs.writeFileSync(files.at('a.txt'), 'new');
    fs.unlinkSync(files.at('ci/run'));
    expect([await files.confirm(write), await files.confirm(deletion)]).toEqual(
      Array(2).fill({ outcome: 'unknown' }),
    );
  });

  it.each([
    [{ delete: 'a' }, 'observe', /may only read/],
    [{ read: 'a' }, 'write', /changes nothing/],
    [{ write: 'a' }, 'write', /Add "content"/],
    [{ delete: 'a', to: 'b' }, 'write', /Only move/],
    [{ read: '/a' }, 'read', /leading/],
    [{ write: 'a', content: '', encoding: 'none' }, 'write', /text or base64/],
  ])('does not load %j for %s', (step, use, message) => {
    expect(faultsOf('files', step, { use })).toMatch(message);
  });
});
