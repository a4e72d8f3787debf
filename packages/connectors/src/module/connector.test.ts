import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { connect, folderWith } from '../connection.fixture.ts';
import { CONNECTOR_TYPES } from '../index.ts';

const type = CONNECTOR_TYPES.module;
const TICKETS = `
import type { Appliers } from 'countersign/module';
const ticket = { category: 'review', version: 1 };
export const observe = {
  ticket: ({ id }: { id: string }) => (id === 'demo-7' ? ticket : null),
  forgetful() {},
  map: () => ({ at: new Map() }),
  big: () => Infinity,
};
export const apply = {
  classify({ category }, { expected, stale, refuse }) {
    if (category === 'other') refuse('bad_category', 'Not a category.');
    if (expected.version !== ticket.version) stale();
    return Object.assign(ticket, { category, version: ticket.version + 1 });
  },
  echo: (input, { credential, options, key, expected }) => ({ input, credential, options, key, expected }),
  crash() { throw new Error('db.internal went away'); },
  date: () => new Date(),
  hang: () => new Promise(() => {}),
} satisfies Appliers;
`;
const tickets = () =>
  connect(
    'module',
    { path: 'tickets.ts', options: { region: 'eu' } },
    { folder: folderWith({ 'tickets.ts': TICKETS }), write: { token: 'writer' } },
  );
const codeOf = (files) => type.readCode({ path: 'app/main.ts' }, folderWith(files));

describe("a module's code", () => {
  const files = {
    'app/main.ts':
      "import { n } from '../lib.mjs';\n// Note\nexport const observe = { n: () => `a\n${n}` };\n",
    'lib.mjs': 'export const n = 1;\n',
  };

  it('is the same in any folder, with any line ending and under any tsconfig.json', async () => {
    const asOnWindows = Object.entries(files).map(([name, text]) => [
      name,
      `\ufeff${text.replaceAll('\n', '\r\n')}`,
    ]);
    const tsconfig = { 'tsconfig.json': '{"compilerOptions":{"paths":{"*":["./none"]},"target":"es5"}}' };
    expect(await codeOf({ ...Object.fromEntries(asOnWindows), ...tsconfig })).toBe(await codeOf(files));
  });

  it('covers local imports', async () => {
    expect(await codeOf({ ...files, 'lib.mjs': 'export const n = 2;' })).not.toBe(await codeOf(files));
  });

  it('is not run by being read, and is what runs even if the file has changed since', async () => {
    const folder = folderWith({
      'main.js': `import { writeFileSync } from 'node:fs';
        writeFileSync(new URL('./ran', import.meta.url), '');
        export const observe = { which: () => 'hashed' };`,
    });
    const code = await type.readCode({ path: 'main.js' }, folder);
    expect(existsSync(join(folder, 'ran'))).toBe(false);
    writeFileSync(join(folder, 'main.js'), "export const observe = { which: () => 'edited' };");
    const connector = await type.open({ path: 'main.js' }, { folder, code, written: { path: 'main.js' } });
    const call = { signal: new AbortController().signal };
    expect(await connector.observe({ call: 'which', input: {} }, call)).toEqual({ value: 'hashed' });
    expect(existsSync(join(folder, 'ran'))).toBe(true);
  });

  it('finds ES and CommonJS packages from its own folder', async () => {
    const folder = folderWith({
      'app/main.mjs': `import modern from 'modern'; import old from 'old'; import local from './local.cjs';
        const later = await import('modern');
        export const observe = { all: () => [modern, old.name, local, later.default] };`,
      'app/local.cjs': "module.exports = require('old').name + require('node:path').posix.sep;",
      'app/node_modules/modern/package.json': '{"type":"module","exports":{"import":"./main.js"}}',
      'app/node_modules/modern/main.js': "export default 'modern';",
      'node_modules/old/index.js': "exports.name = 'old';",
    });
    const module = await connect('module', { path: 'app/main.mjs' }, { folder });
    expect((await module.observe({ call: 'all' })).value).toEqual(['modern', 'old', 'old/', 'modern']);
  });

  it('names a missing file, a missing package, or the line of a syntax error', async () => {
    await expect(codeOf({})).rejects.toThrow(/no module at/);
    await expect(codeOf({ 'app/main.ts': '\nexport const = 1' })).rejects.toThrow(/main\.ts:2:/);
    const folder = folderWith({ 'main.js': "import 'not-installed';" });
    await expect(connect('module', { path: 'main.js' }, { folder })).rejects.toThrow(
      /package "not-installed"/,
    );
  });
});

describe("a module's functions", () => {
  it('get the input, the credential, the options and the key', async () => {
    const answer = await (
      await tickets()
    ).write({ call: 'echo', input: '{{ args.n }}' }, { n: 2 }, { key: 'k' });
    expect(answer.result).toEqual({
      input: 2,
      credential: { token: 'writer' },
      options: { region: 'eu' },
      key: 'k',
    });
  });

  it('can refuse, and can write on condition of the observed state', async () => {
    const module = await tickets();
    const observations = { ticket: [await module.observe({ call: 'ticket', input: { id: 'demo-7' } })] };
    const classify = (category) =>
      module.prepare({ call: 'classify', input: { category }, if_match: 'ticket' }, {}, { observations });
    const prepared = await classify('billing');
    expect(prepared.conditional).toBe(true);
    expect(await module.send(await classify('other'))).toMatchObject({
      outcome: 'failed',
      code: 'bad_category',
    });
    expect(await module.send(prepared)).toEqual({
      outcome: 'done',
      result: { category: 'billing', version: 2 },
    });
    expect(await module.send(prepared)).toMatchObject({ outcome: 'stale' });
  });

  it('are missed before anyone is asked, and a write cannot be used to observe', async () => {
    const module = await tickets();
    await expect(module.prepare({ call: 'toString' })).rejects.toThrow(
      /no function "toString". It has: classify/,
    );
    await expect(module.observe({ call: 'classify' })).rejects.toThrow(/observe export .* no function/);
  });

  it('leave a write unknown by throwing or hanging, and only people read why', async () => {
    const module = await tickets();
    expect(await module.write({ call: 'crash' })).toEqual({
      outcome: 'unknown',
      message: expect.not.stringContaining('db.internal'),
      detail: 'db.internal went away',
    });
    const controller = new AbortController();
    const hanging = module.send(await module.prepare({ call: 'hang' }), { signal: controller.signal });
    controller.abort();
    expect(await hanging).toMatchObject({ outcome: 'unknown' });
  });

  it('must observe plain JSON, with only null for absent', async () => {
    const module = await tickets();
    expect(await module.read({ call: 'ticket' })).toMatchObject({ outcome: 'failed', code: 'not_found' });
    await expect(module.observe({ call: 'forgetful' })).rejects.toThrow(/returned nothing/);
    await expect(module.observe({ call: 'map' })).rejects.toThrow(/not plain JSON at "at"/);
    await expect(module.observe({ call: 'big' })).rejects.toThrow(/not plain JSON/);
  });

  it('have written even if the result is not JSON', async () => {
    const answer = await (await tickets()).write({ call: 'date' });
    expect(answer).toMatchObject({ outcome: 'done', result: null, warnings: [expect.any(String)] });
  });
});
