import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { deploy } from '../support/deployment.ts';
import { runCommand } from '../support/command.ts';
import { ROOT } from '../support/program.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const MANUAL = read('docs/reference/client.md');
const sampleWith = (words) =>
  [...MANUAL.matchAll(/```\w+\n(.*?)```/gs)].map(([, code]) => code).find((code) => code.includes(words));

let system;
const exec = (program, args, env = {}) =>
  new Promise((resolve) => {
    execFile(
      program,
      args,
      { cwd: system.folder, env: { ...process.env, ...env } },
      (error, stdout, stderr) => resolve({ exitCode: error?.code ?? 0, stdout, stderr }),
    );
  });
const node = (args, env) => exec(process.execPath, args, env);
const tsc = (...files) =>
  node([
    join(ROOT, 'node_modules/typescript-native/bin/tsc'),
    '--noEmit',
    '--singleThreaded',
    '--strict',
    '--skipDefaultLibCheck',
    '--module',
    'nodenext',
    ...files,
  ]);

// The deployment's folder is outside the checkout, and doubles as the user's project.
beforeAll(async () => {
  system = await deploy({
    inProcess: true,
    config: read('examples/starter/countersign.yaml'),
    files: { 'notes/welcome.md': 'Hello.', 'package.json': '{"type": "module"}' },
  });
  for (const args of [
    ['pack', join(ROOT, 'packages/client')],
    ['install', '--offline', '--no-audit', './countersign-client-0.1.0.tgz'],
  ]) {
    const { exitCode, stderr } = await exec('npm', args);
    if (exitCode !== 0) throw new Error(stderr);
  }
  cpSync(join(ROOT, 'examples/agents'), system.folder, { recursive: true });
});
afterAll(() => system?.close());

describe('the packed client, with nothing else installed', () => {
  test("runs the manual's first example", async () => {
    expect(readdirSync(join(system.folder, 'node_modules')).filter((name) => name[0] !== '.')).toEqual([
      '@countersign',
    ]);
    const [assistant, reviewer] = await system.as('assistant', 'reviewer');
    system.write('first.js', sampleWith("key: 'plan-1'"));
    const running = node(['first.js'], { COUNTERSIGN_URL: system.url, COUNTERSIGN_TOKEN: assistant.token });
    const pending = async () => (await reviewer.get('/v1/proposals?status=pending')).items;
    await expect.poll(pending).toHaveLength(1);
    await reviewer.approve((await pending())[0]);
    expect((await running).stdout).toMatch(/\nexecuted done\n$/);
    expect(existsSync(join(system.folder, 'notes/plan.md'))).toBe(true);
  });

  test('scores the labelled drafts as the manual says, and fails the build for a judge that cries wolf', async () => {
    expect(await node(['check-drafts.js'])).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining(`recall ${(7 / 10).toFixed(2)}, precision ${(7 / 8).toFixed(2)}`),
    });
    system.write('judge.js', "export default () => ['Suspicious.'];");
    expect(await node(['check-drafts.js', 'judge.js'])).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining('recall 1.00, precision 0.50'),
    });
  });

  test('with generated types, compiles right arguments and no wrong ones', async () => {
    const action = (name, args) => `
  ${name}:
    description: "Ends a comment */ early."
    effect: read
    connection: notes
    args: ${JSON.stringify({ type: 'object', ...args })}
    target: note/a
    apply: { read: a }`;
    const item = (type) => ({
      $defs: { item: { type: 'object', required: ['id'], properties: { id: { type } } } },
    });
    const items = { type: 'array', items: { $ref: '#/$defs/item' } };
    const more = [
      action('list.items', { ...item('integer'), properties: { items, title: { enum: ['a', 'b'] } } }),
      action('list-items', { ...item('string'), title: 'Actions', properties: { items } }),
      action('2nd', {}),
    ];
    system.write(
      'more.yaml',
      read('examples/starter/countersign.yaml').replace('\nactions:', `$&${more.join('')}`),
    );
    const types = async (...args) => (await runCommand(['types', ...args], { cwd: system.folder })).stdout;
    system.write('actions.ts', await types('--config', 'more.yaml', '--agent', 'assistant'));
    system.write('all.ts', await types('--config', 'more.yaml'));
    system.write('manual.ts', sampleWith('Countersign<Actions>'));

    const right = [
      `all.propose('list.items', { items: [{ id: 1 }], title: 'a' })`,
      `all.propose('list-items', { items: [{ id: '1' }] })`,
      `all.propose('2nd', {})`,
      `all.revise(await all.wait(await all.propose('read_note', { path: 'a' })), { path: 'b' })`,
      `new Countersign().propose('anything', { at: ['all'] })`,
      `all.proposePlan([{ action: 'write_note', args: { path: fromStep(0, 'path'), text: '' } }])`,
      `new Countersign().proposePlan([{ action: 'anything', args: { at: fromStep(0, 'id') } }])`,
      `startRun(own)`,
      `new Countersign({ intake: await (await import('@countersign/client/kafka')).connectKafka({ brokers: [], key: '' }) })`,
    ];
    const wrong = [
      `all.propose('read_note', { path: 1 })`,
      `all.propose('read_note', {})`,
      `all.propose('read_note', { path: 'a', confirmed: true })`,
      `all.propose('read_notes', { path: 'a' })`,
      `all.propose('list.items', { items: [{ id: '1' }] })`,
      `all.propose('list.items', { title: 'c' })`,
      `all.propose('2nd', { path: 'a' })`,
      `all.revise(await all.propose('write_note', { path: 'a', text: '' }), { path: 'b' })`,
      `all.handOff({ ttl: '1m', actions: ['nothing'] })`,
      `all.proposePlan([{ action: 'write_note', args: { path: fromStep(0, 'path') } }])`,
      `all.proposePlan([{ action: 'write_note', args: { path: 1, text: '' } }])`,
      `own.propose('2nd', {})`,
    ];
    const lines = [
      `import { Countersign, fromStep, startRun } from '@countersign/client'`,
      `const all = new Countersign<import('./all.js').Actions>()`,
      `const own = new Countersign<import('./actions.js').Actions>()`,
      ...right,
      ...wrong,
    ];
    system.write('calls.ts', lines.join(';\n'));
    const { stdout } = await tsc('manual.ts', 'calls.ts');
    const faults = [...stdout.matchAll(/^(\S+)\((\d+),\d+\): error.*/gm)];
    expect(faults.map(([fault, file, line]) => (file === 'calls.ts' ? lines[line - 1] : fault))).toEqual(
      wrong,
    );
  });
});

test("the adapters' declarations fit their frameworks", async () => {
  for (const name of ['ai', '@openai/agents', '@langchain/core', 'langchain']) {
    const path = join(system.folder, 'node_modules', name);
    mkdirSync(dirname(path), { recursive: true });
    symlinkSync(join(ROOT, 'test/node_modules', name), path);
    onTestFinished(() =>
      rmSync(join(system.folder, 'node_modules', name.split('/')[0]), { recursive: true }),
    );
  }
  const files = ['ai-sdk', 'openai-agents', 'langchain'].map((name) => {
    const typed = "(run: import('@countersign/client').Run, model: string, prompt: string)";
    system.write(
      `typed-${name}.ts`,
      read(`examples/agents/${name}.js`).replace('(run, model, prompt)', typed),
    );
    return `typed-${name}.ts`;
  });
  expect(await tsc('--skipLibCheck', ...files)).toMatchObject({ stdout: '', exitCode: 0 });
});

test.each(['ai-sdk', 'openai-agents', 'langchain'])(
  'the manual shows the %s example as it is run',
  (name) => {
    expect(MANUAL).toContain(read(`examples/agents/${name}.js`));
  },
);

test('the main package has the same entries, with their declarations', () => {
  const { resolve } = createRequire(join(ROOT, 'package.json'));
  for (const [entry, file] of Object.entries(JSON.parse(read('packages/client/package.json')).exports)) {
    const shipped = resolve(join('countersign/client', entry));
    for (const ending of ['.js', '.d.ts']) {
      expect(readFileSync(shipped.replace(/\.js$/, ending), 'utf8')).toBe(
        read(join('packages/client', file.replace(/\.js$/, ending))),
      );
    }
  }
});

test('`countersign types` names an agent that does not exist', async () => {
  expect(await runCommand(['types', '--agent', 'nobody'], { cwd: system.folder })).toMatchObject({
    stdout: '',
    stderr: expect.stringContaining('no agent "nobody"'),
  });
});
