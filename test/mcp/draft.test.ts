import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { findDrift, hashJson } from '@countersign/core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { connect as open, folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { load } from '../../packages/targets/src/action.fixture.ts';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { approve, connect, proposalOf, textOf } from './clients.ts';

const SERVER = join(import.meta.dirname, 'odd-server.js');
const STDIO = { command: process.execPath, args: [SERVER] };

/** What a user adds by hand: a name that models refuse, and a program whose failures are results. */
const addedTo = (draft) =>
  draft
    .replace('    actions:\n', '    actions:\n      - page.show\n      - run_tests\n')
    .replace(
      '\nconnections:\n',
      `
connections:
  shell: { type: command, program: sh, write: { env: { TOKEN: t-7c41e09b5d } } }
`,
    )
    .replace(
      '\nactions:\n',
      `
actions:
  page.show: { effect: read, connection: upstream, target: upstream/show, apply: { tool: show } }
  run_tests:
    effect: irreversible
    connection: shell
    args: { type: object, properties: { code: { type: integer } } }
    target: upstream/tests
    apply:
      args: [-c, 'echo out; echo "using $TOKEN" >&2; exit $0', '{{ args.code }}']
      result_exit_codes: any
      failed_when: result.exit_code == 2 && result.stdout.startsWith('out')
      done_when: result.exit_code < 3 || result.stdout.summary == 'ok'
    result: { code: '{{ result.exit_code }}', log: '{{ result.stderr }}' }
    recovery: { owner: operator, instructions: None is needed. }
`,
    );

describe('a draft of a server with odd habits', () => {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-draft-'));
  let system, config, assistant, reviewer;
  beforeAll(async () => {
    const { stdout } = await runCommand(['import', 'mcp', '--', process.execPath, SERVER]);
    config = `${addedTo(stdout)}  - { name: reads, when: "action.effect == 'read'", then: allow }\n`;
    system = await deploy({ config, inProcess: true });
    [assistant, reviewer] = await system.as('assistant', 'reviewer');
  });
  afterAll(async () => {
    await system?.close();
    rmSync(folder, { recursive: true });
  });

  async function agent() {
    const { client, call, hold } = await connect('v1', system.url, assistant);
    async function approved(tool, args) {
      const held = await hold(tool, args);
      await approve(reviewer, held);
      return held.result;
    }
    return { client, call, approved };
  }

  it('offers only names and schemas that models take, and every tool works', async () => {
    const { client, call, approved } = await agent();
    const { tools } = await client.listTools();
    expect(tools.map(({ name }) => name).slice(0, 4)).toEqual([
      'page_show',
      'run_tests',
      'page_open',
      'either',
    ]);
    expect(tools[3].inputSchema).not.toHaveProperty('anyOf');
    expect(textOf(await approved('either', { id: '1' }))).toBe('Done.');
    for (const name of ['page_show', 'page.show'])
      expect(proposalOf(await call(name, {})).outcome).toBe('done');
  });

  it('reads what a write left in the memory of the server, also after the configuration is edited', async () => {
    const { call, approved } = await agent();
    expect(textOf(await approved('page_open', { url: 'cart', tab: '1' }))).toBe('cart');
    await system.reconfigure(config.replace('name: reads', 'name: look'));
    expect(textOf(await call('show', {}))).toBe('cart');
  });

  it('goes on after a write that ended with an error, which stays unknown and is repeated only on purpose', async () => {
    const { call, approved } = await agent();
    const name = join(folder, 'notes');
    const refused = await approved('save', { name });
    const { id } = proposalOf(refused);
    expect(proposalOf(refused)).toMatchObject({ status: 'unknown', outcome: 'unknown', code: 'error_reply' });
    expect(textOf(refused)).toMatch(/countersign_again.*\nNo such folder/);
    expect(textOf(await approved('save', { name: folder }))).toBe('Saved.');

    mkdirSync(name);
    const repeated = await call('save', { name });
    expect([proposalOf(repeated).id, textOf(repeated)]).toEqual([
      id,
      expect.stringContaining('Nothing new was run'),
    ]);
    const second = await approved('countersign_again', { id });
    expect(textOf(second)).toBe('Saved.');
    expect(proposalOf(await call('countersign_again', { id })).id).toBe(proposalOf(second).id);
  });

  it("gives a program's exit code and outputs to the conditions and the agent, without its secrets", async () => {
    const { approved } = await agent();
    const { structuredContent } = await approved('run_tests', { code: 1 });
    expect(structuredContent).toEqual({ code: 1, log: expect.stringMatching(/^using (?!t-7c)/) });
    expect(proposalOf(await approved('run_tests', { code: 2 })).outcome).toBe('none');
    // `done_when` cannot be evaluated, which is no success.
    expect(proposalOf(await approved('run_tests', { code: 3 })).outcome).toBe('unknown');
  });

  it("holds up only the tool whose call timed out, until the call's answer comes", async () => {
    const { call, approved } = await agent();
    await approved('page_open', { url: 'till', tab: '1' });
    await system.reconfigure(config.replace('    type: mcp\n', '    type: mcp\n    timeout: 2s\n'));
    onTestFinished(() => system.reconfigure(config));
    const release = join(folder, 'release');
    const hung = proposalOf(await approved('hang', { id: release }));
    expect(hung).toMatchObject({ status: 'unknown', code: 'no_answer' });
    expect(proposalOf(await call('hang', { id: folder })).code).toBe('target_unresolved');
    expect(textOf(await approved('either', { id: '2' }))).toBe('Done.');
    expect(textOf(await call('show', {}))).toBe('till');
    writeFileSync(release, '');
    await reviewer.until(hung, 'executed');
  });
});

describe('a server that we start', () => {
  const OPEN = { tool: 'page.open', arguments: { url: 'cart', tab: '1' } };
  const shown = async (server) => (await server.read({ tool: 'show' })).result.content[0].text;

  it('keeps its state after a reply that is too large, and after a read that is given up', async () => {
    const server = await open('mcp', { ...STDIO, max_reply: '32KiB' }, { folder: folderWith() });
    await server.write(OPEN);
    expect(await server.read({ tool: 'dump' })).toMatchObject({
      outcome: 'failed',
      detail: expect.stringContaining('max_reply'),
    });
    const hang = { tool: 'hang', arguments: { id: 'never' } };
    const prepared = await server.prepare(hang);
    expect(await server.send(prepared, { writes: false, signal: AbortSignal.timeout(50) })).toMatchObject({
      outcome: 'failed',
    });
    expect(await shown(server)).toBe('cart');
  });

  it('is replaced for other calls while it is stuck on one, which may still finish', async () => {
    const folder = folderWith();
    const server = await open('mcp', { ...STDIO, args: [SERVER, 'serial'] }, { folder, timeoutMs: 1000 });
    await server.write(OPEN);
    const hung = server.send(await server.prepare({ tool: 'hang', arguments: { id: 'release' } }));
    // Only a new process has a blank page.
    await expect.poll(async () => (await server.observe({ tool: 'show' })).value.text).toBe('blank');
    writeFileSync(join(folder, 'release'), '');
    expect(await hung).toMatchObject({ outcome: 'done' });
  });

  it('has a minute by default, and lets a proposal run whose tool the first release pinned', async () => {
    const gate = await load({ shop: { type: 'mcp', ...STDIO } }, { apply: OPEN });
    expect(gate.connections.timeoutMsOf('shop')).toBe(60_000);
    const { translation } = await gate.translate();
    const text = { type: 'string' };
    const pinning = (required) => {
      const inputSchema = { type: 'object', properties: { url: text, tab: text }, required };
      const request = {
        ...translation.request,
        definition_sha256: hashJson({ name: 'page.open', inputSchema }),
      };
      return { ...translation, request };
    };
    // The server reverses the list each time, so one more listing makes the comparison meet the recorded order.
    await gate.translate();
    const recorded = pinning(['url', 'tab']);
    expect(recorded).not.toEqual(translation);
    const again = await gate.translate({}, recorded);
    expect(findDrift(recorded, again.translation)).toEqual([]);
    expect((await gate.send(again.prepared)).outcome).toBe('done');

    const changed = pinning(['url']);
    expect(findDrift(changed, (await gate.translate({}, changed)).translation)).toMatchObject([
      { path: 'request.definition_sha256' },
    ]);
  });
});
