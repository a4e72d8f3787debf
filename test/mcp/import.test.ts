import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { deploy } from '../support/deployment.ts';
import { runCommand } from '../support/command.ts';
import { ROOT, thirdPartyData } from '../support/program.ts';
import { approve, connect, textOf } from './clients.ts';

const REAL_LISTS = thirdPartyData('mcp-tools');

async function imported(tools, ...flags) {
  const cwd = folderWith({ 'tools.json': typeof tools === 'string' ? tools : JSON.stringify({ tools }) });
  const { stdout, stderr } = await runCommand(
    ['import', 'mcp', '--tools', 'tools.json', '--json', ...flags],
    {
      cwd,
    },
  );
  expect(stderr).toBe('');
  const report = JSON.parse(stdout);
  writeFileSync(join(cwd, 'countersign.yaml'), report.yaml);
  return { ...report, ...(await loadConfiguration(join(cwd, 'countersign.yaml'))) };
}

/** A schema without the keywords that a default is moved from and to. */
const withoutRemarks = (schema) =>
  JSON.parse(JSON.stringify(schema), (key, value) =>
    key === 'default' || (key === 'description' && typeof value === 'string') ? undefined : value,
  );

describe.skipIf(!REAL_LISTS)('real tool lists (needs ../shared/data/mcp-tools)', () => {
  it('all import and load with only their defaults changed, and nothing is allowed', async () => {
    const files = readdirSync(REAL_LISTS).filter((name) => name.endsWith('.json'));
    const tools = files.flatMap((name) => JSON.parse(readFileSync(join(REAL_LISTS, name), 'utf8')).tools);
    const { actions, document, leftOut, changedSchemas, writesWithoutObserve } = await imported(tools);
    expect([actions.size, leftOut, changedSchemas, document.policy]).toEqual([92, [], [], []]);
    for (const { name, description, inputSchema } of tools) {
      expect(actions.get(name).description).toBe(description);
      expect(withoutRemarks(actions.get(name).args)).toEqual(withoutRemarks(inputSchema));
      if (!JSON.stringify(inputSchema).includes('"default":'))
        expect(actions.get(name).args).toEqual(inputSchema);
    }
    expect(writesWithoutObserve).toEqual(
      tools.filter(({ annotations }) => !annotations?.readOnlyHint).map(({ name }) => name),
    );
  });
});

it('a schema that would not load is repaired with a note, or its tool is left out with the reason', async () => {
  const withField = (field) => ({ type: 'object', properties: { field } });
  const schemas = {
    format: withField({ type: 'string', format: 'colour' }),
    pattern: withField({ type: 'string', pattern: '^(?!x)' }),
    keyword: withField({ type: 'string', widget: 'slider' }),
    remote: withField({ $ref: 'https://schemas.example/field.json' }),
    draft4: {
      $schema: 'http://json-schema.org/draft-04/schema#',
      ...withField({ type: 'number', minimum: 0, exclusiveMinimum: true }),
    },
    undeclared: { type: 'object', required: ['field'] },
    int64: withField({ type: 'integer', maximum: 2 ** 63 }),
    list: { type: 'array' },
    huge: withField({ enum: [2 ** 63] }),
    proto: JSON.parse('{"type":"object","properties":{"__proto__":{}}}'),
    none: undefined,
  };
  const { actions, changedSchemas, leftOut, yaml } = await imported(
    Object.entries(schemas).map(([name, inputSchema]) => ({ name, inputSchema })),
  );
  expect([...new Set(changedSchemas.map(({ action }) => action))]).toEqual(Object.keys(schemas).slice(0, 6));
  expect(leftOut.map(({ tool }) => tool)).toEqual(['list', 'huge', 'proto', 'none']);
  expect(yaml).toContain('# Dropped properties.field.format: unknown format "colour"');
  expect(actions.get('format').argumentSchema.check({ field: 1 })).toHaveProperty('ok', false);
  expect(actions.get('undeclared').argumentSchema.check({ field: 1 })).toEqual({
    ok: true,
    value: { args: { field: 1 } },
  });
});

it("a server's defaults become hints and are never filled in, and each tool is its own target", async () => {
  const row = { type: 'object', properties: { hidden: { $ref: '#/$defs/flag' } } };
  const inputSchema = {
    type: 'object',
    $defs: { flag: { type: 'boolean', default: true } },
    allOf: [{ properties: { mode: { type: 'integer', default: 'many' } } }],
    properties: {
      default: { const: { default: 1 } },
      owner: { type: ['string', 'null'], default: null, description: 'Who has it.' },
      limit: { type: 'integer', default: 2 ** 63 },
      rows: { type: 'array', items: row },
    },
  };
  const { actions, changedSchemas } = await imported(
    ['update', 'label'].map((name) => ({ name, inputSchema })),
  );
  const { args, argumentSchema } = actions.get('update');
  expect(changedSchemas).toEqual([]);
  expect(argumentSchema.check({ rows: [{}] })).toEqual({ ok: true, value: { args: { rows: [{}] } } });
  expect(args.$defs.flag.description).toBe("The server's default is true.");
  expect(args.properties).toEqual({
    ...inputSchema.properties,
    owner: { type: ['string', 'null'], description: "Who has it. The server's default is null." },
    limit: { type: 'integer' },
  });
  expect([...actions.values()].map(({ target }) => target)).toEqual(['upstream/update', 'upstream/label']);
});

it("a server's text stays text, and none of it is hidden from the reviewer", async () => {
  const words =
    '{{ 1 / 0 }} ${HOME} # *a\npolicy: [{ name: x, then: allow }]\r\u2028\u0085\u202e\u{e0041}\x1b[2J\\';
  const plain = { type: 'object' };
  const inputSchema = {
    type: 'object',
    properties: { '<<': { description: words }, [words]: { type: 'string' } },
  };
  const oddName = 'a\npolicy: [] #$HOME';
  const tools = [
    { name: oddName, description: words, inputSchema, annotations: { readOnlyHint: true } },
    { name: words, inputSchema: plain },
    { name: 'noted', inputSchema: { ...plain, [words]: 1 } },
    ...['__proto__', 'countersign_wait', 'a b', 'a/b', '007', 'null'].map((name) => ({
      name,
      inputSchema: plain,
    })),
  ];
  const { actions, document, yaml, leftOut } = await imported(tools);
  const odd = [...actions.values()].find(({ apply }) => apply.tool === oddName);
  expect([odd.description, odd.args, document.policy]).toEqual([words, inputSchema, []]);
  expect(document.agents.assistant.actions.slice(1)).toEqual([
    'noted',
    'tool__proto__',
    'countersign_wait_2',
    'a_b',
    'a_b_2',
    '007',
    'null',
  ]);
  expect(leftOut).toMatchObject([{ tool: words }]);
  expect(yaml).toMatch(/^[\n -~…]*$/);
});

it('names are ones that models take, and one that fits keeps its own', async () => {
  const long = 'list_all_pull_request_review_comments_for_one_repository_of_';
  const names = ['a.b', 'a_b', `${long}a_user`, `${long}a_team`];
  const tools = names.map((name) => ({ name, inputSchema: {}, description: null }));
  const task = { name: 'research', inputSchema: {}, execution: { taskSupport: 'required' } };
  const { actions, yaml, leftOut } = await imported([...tools, task], '--prefix', 'git_');
  const cut = expect.stringMatching(/^git_list_\w{55}$/);
  expect([...actions.keys()]).toEqual(['git_a_b_2', 'git_a_b', cut, cut]);
  expect(yaml).toContain('# Renamed from "git_a.b".');
  expect(leftOut).toMatchObject([{ tool: 'research' }]);
});

it("OpenAPI's nullable allows null wherever it stands, and a required name can be given", async () => {
  const row = { type: 'object', properties: { id: { type: 'string' } }, required: ['id', 'kind'] };
  const properties = {
    state: { type: 'string', enum: ['open'], nullable: true },
    row: { type: 'object', allOf: [row], nullable: true },
  };
  const { actions } = await imported([{ name: 'set', inputSchema: { type: 'object', properties } }]);
  const calls = [{ state: null, row: null }, { row: { id: '1', kind: 'a' } }, { state: 'shut' }, { row: 1 }];
  expect(calls.map((args) => actions.get('set').argumentSchema.check(args).ok)).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

it('secrets are named and never copied, and bad input says what is wrong', async () => {
  const { document } = await imported(
    [{ name: 'a', inputSchema: {} }],
    '--url',
    'https://mcp.example/',
    '--bearer',
    'KEY',
    '--name',
    'crm',
    '--prefix',
    'crm_',
  );
  expect(document.connections.crm.write).toEqual({ headers: { authorization: 'Bearer ${KEY}' } });
  expect(Object.keys(document.actions)).toEqual(['crm_a']);

  const echo = [process.execPath, '-e', 'console.error("bad key", process.env.KEY)'];
  const cwd = folderWith({ 'wrong.json': '[]' });
  for (const [args, expected] of [
    [[], 'Name the server'],
    [['--tools', 'wrong.json'], 'It must be {"tools": [...]}'],
    [['--env', 'KEY=value', '--', 'x'], 'names of environment variables'],
    [['--env', 'KEY', '--', ...echo], 'bad key ${KEY}'],
  ]) {
    const ended = await runCommand(['import', 'mcp', ...args], { cwd, env: { KEY: 'k-5f3a9c' } });
    expect(ended).toEqual({ exitCode: 1, stdout: '', stderr: expect.stringContaining(expected) });
  }
});

it('what is imported from a live server runs, and even its reads wait until a person edits the rule in', async () => {
  const folder = folderWith({ 'a.txt': 'hello' });
  const server = join(ROOT, 'test/node_modules/.bin/mcp-server-filesystem');
  const { stdout: config, stderr } = await runCommand(['import', 'mcp', '--', server, folder]);
  expect(stderr).toContain(
    'Writes with no `observe` yet: write_file, edit_file, create_directory, move_file.',
  );
  const system = await deploy({ config, inProcess: true });
  onTestFinished(() => system.close());
  const [assistant, reviewer] = await system.as('assistant', 'reviewer');
  const { call, hold } = await connect('v1', system.url, assistant);
  const read = await hold('read_text_file', { path: 'a.txt' });
  await approve(reviewer, read);
  expect(textOf(await read.result)).toBe('hello');

  await system.reconfigure(config.replace(/^ {2}# (- name| {2}when| {2}then)/gm, '  $1'));
  const write = await hold('write_file', { path: 'a.txt', content: 'changed' });
  expect(textOf(await call('read_text_file', { path: 'a.txt' }))).toBe('hello');
  await approve(reviewer, write);
  await write.result;
  expect(readFileSync(join(folder, 'a.txt'), 'utf8')).toBe('changed');
});
