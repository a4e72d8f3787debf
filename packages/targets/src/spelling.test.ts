import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { checkCall, denialOfFailedCheck, judge } from '@countersign/rules';
import { afterAll, describe, expect, test } from 'vitest';
import { withAliases } from './aliases.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-spelling-'));
afterAll(() => rmSync(folder, { recursive: true }));

const UUID = '0a1b2c3d-4e5f-4a6b-8c7d-9e0f1a2b3c4d';
const text = { type: 'string' };
const CONNECTIONS = {
  http: [
    { type: 'http', url: 'http://127.0.0.1:9' },
    { post: '/', body: '{{ args }}' },
  ],
  files: [
    { type: 'files', root: '.' },
    { write: '{{ args.id }}', content: 'x' },
  ],
  command: [{ type: 'command', program: '/bin/true' }, { args: ['{{ args.id }}'] }],
  mcp: [
    { type: 'mcp', command: 'true' },
    { tool: 'write', arguments: '{{ args }}' },
  ],
};

/** Loads one action, and gives functions that take a call to it as far as they are named. Nothing is sent. */
async function setUp({ on = 'http', properties = {}, policy = [], scope = ['**'], ...more }) {
  const [connection, apply] = CONNECTIONS[on];
  const act = {
    effect: 'irreversible',
    connection: 'it',
    args: { type: 'object', properties: { id: text, note: text, ...properties } },
    target: 'thing/{{ args.id }}',
    apply,
    recovery: { instructions: 'Mend it.' },
    ...more,
  };
  const file = join(folder, 'countersign.yaml');
  const people = { ann: { roles: ['approver', 'clerk'] } };
  const agents = { bot: { actions: ['act'], targets: scope } };
  writeFileSync(
    file,
    JSON.stringify({ version: 1, agents, people, connections: { it: connection }, actions: { act }, policy }),
  );
  const configuration = await loadConfiguration(file);
  const caller = {
    agent: { name: 'bot', owner: null, onBehalfOf: null },
    context: {},
    actions: ['act'],
    scope: [scope],
  };
  const either = ({ value, reason }) => value ?? reason;
  const call = (args) => either(checkCall(configuration, caller, { action: 'act', args }));
  const linked = (args, name, real) => either(withAliases(call(args), [{ name, real }]));
  function verdict(args, targets = call(args).targets) {
    const { action, ...situation } = { ...call(args), targets };
    const denial = denialOfFailedCheck(action, situation);
    return denial ? { decision: 'deny', denial } : judge(configuration, action, situation);
  }
  return { call, linked, verdict, decision: (args, targets?) => verdict(args, targets).decision };
}

const allow = { name: 'all', then: 'allow' };
const denying = (when) => [allow, { name: 'no', when, then: 'deny' }];

describe('an id', () => {
  test.each([
    ['a/../b', 'b'],
    ['./b', 'b'],
    ['a//b', 'a/b'],
    ['b/', 'b'],
    ['/b', 'b'],
    ['zoe\u0308', 'zoë'],
    ['\u212a9', 'K9'],
    ['https://a.example/b/../c', 'https://a.example/c'],
  ])('spelt %j is refused in favour of %j', async (id, right) => {
    for (const on of ['http', 'mcp']) {
      const { call } = await setUp({ on });
      expect(call({ id }).denial).toEqual({
        code: 'invalid_arguments',
        message: expect.stringContaining(`"${right}"`),
      });
      expect(call({ id: right }).args).toEqual({ id: right });
    }
  });

  test('is refused too where the name is computed, is one of a list, or has an empty part', async () => {
    const properties = { ids: { items: text } };
    const listed = await setUp({ properties, target: "{{ args.ids.map(id, 'thing/' + id.lowerAscii()) }}" });
    expect(listed.call({ ids: ['A', 'B/../C'] }).denial.code).toBe('invalid_arguments');
    const paired = await setUp({ target: 'thing/{{ args.id }}/{{ args.note }}' });
    expect(paired.call({ id: '', note: 'b' }).denial.code).toBe('invalid_arguments');
    expect(paired.call({ id: 'a', note: '' }).targets).toEqual(['thing/a']);
  });

  test('is not blamed for how the configuration spells its own part', async () => {
    const { call } = await setUp({ target: './cafe\u0301//{{ args.id }}/' });
    expect(call({ id: 'a..b/.c' }).targets).toEqual(['café/a..b/.c']);
  });
});

describe('a path', () => {
  test.each([
    ['files', 'note/{{ args.id }}', 'note/ci/run'],
    ['command', 'note/{{ args.id }}', 'note/ci/run'],
    ['mcp', 'file/{{ args.id }}', 'file/ci/run'],
  ])(
    'on %s is resolved before it is judged, keyed or sent, and other text is left alone',
    async (on, target, name) => {
      const { call, decision } = await setUp({
        on,
        target,
        key: '{{ args.id }}',
        policy: denying("args.id.startsWith('ci/')"),
      });
      const id = './src/..//ci/run';
      expect(call({ id, note: id })).toMatchObject({
        args: { id: 'ci/run', note: id },
        targets: [name],
        derivedKey: 'ci/run',
        keyAsSent: id,
      });
      expect(decision({ id })).toBe('deny');
    },
  );

  test('may be the top folder, absolute, or one of a list', async () => {
    const { call } = await setUp({ on: 'mcp', target: 'file/{{ args.id }}' });
    expect(['.', './', '', '/', '/srv//a/'].map((id) => call({ id }).args?.id)).toEqual([
      '.',
      '.',
      '',
      '/',
      '/srv/a',
    ]);
    const listed = await setUp({
      on: 'mcp',
      properties: { ids: { items: text } },
      target: "{{ args.ids.map(id, 'file/' + id) }}",
    });
    expect(listed.call({ ids: ['./a', '/b', '.'] }).args).toEqual({ ids: ['a', '/b', '.'] });
  });

  test('must fit the schema once it is resolved', async () => {
    const { call } = await setUp({
      on: 'mcp',
      target: 'file/{{ args.id }}',
      properties: { id: { pattern: '^[^/~]' } },
    });
    expect(call({ id: './~/a' }).denial.message).toContain('must match pattern');
  });

  test('keeps its final slash for a program, and still meets a rule without it', async () => {
    const { call, decision } = await setUp({ on: 'command', policy: denying("args.id == 'live'") });
    expect(call({ id: './live//' })).toMatchObject({ args: { id: 'live/' }, targets: ['thing/live'] });
    expect(decision({ id: 'live/' })).toBe('deny');
  });
});

describe('a derived key', () => {
  test.each(['{{ args.id }}', '{{ target }}'])(
    '%s is one for every spelling of a UUID, which is sent as it came',
    async (key) => {
      const { call } = await setUp({ key });
      const ids = [UUID, UUID.toUpperCase(), `{${UUID}}`, UUID.replaceAll('-', ''), `urn:uuid:${UUID}`];
      expect(new Set(ids.map((id) => call({ id }).derivedKey)).size).toBe(1);
      expect(ids.map((id) => call({ id }).args.id)).toEqual(ids);
    },
  );

  test('ignores slashes and Unicode forms in an id that names no target, but not case', async () => {
    const { call } = await setUp({ key: 'pay:{{ args.note }}' });
    const keys = ['é/1', 'e\u0301//1/', 'É/1'].map((note) => call({ id: 'a', note }).derivedKey);
    expect(keys).toEqual(['pay:é/1', 'pay:é/1', 'pay:É/1']);
  });

  test('is also known as it was sent', async () => {
    const { call } = await setUp({ key: '{{ target }}', properties: { id: { format: 'uuid' } } });
    const id = UUID.toUpperCase();
    expect(call({ id })).toMatchObject({
      args: { id: UUID },
      derivedKey: `thing/${UUID}`,
      keyAsSent: `thing/${id}`,
    });
  });
});

describe('a target that may ignore case', () => {
  test.each([
    "target == 'thing/École'",
    "target == 'thing/e\u0301cole'",
    "args.id in ['x', 'école']",
    "args.id in {'école': 1} && {'école': 1}[args.id] == 1",
    "target.startsWith('Thing/éc')",
    "targets.exists(name, name.endsWith('cole'))",
    "target.matches('^thing/[^/]col.$')",
    'isFrozen',
  ])('does not pass the rule or the check %s', async (condition) => {
    const lets = { isFrozen: "args.id.contains('col')" };
    for (const guard of [
      { policy: denying(condition) },
      { policy: [allow], checks: [{ require: `!(${condition})`, else: 'frozen' }] },
    ]) {
      const { verdict } = await setUp({ let: lets, ...guard });
      const codes = ['école', 'ÉCOLE', 'other'].map((id) => verdict({ id }).denial?.code);
      const code = guard.checks ? 'frozen' : 'policy_denied';
      expect(codes).toEqual([code, code, undefined]);
    }
  });

  test('does not pass a rule on a UUID in another spelling', async () => {
    const { decision } = await setUp({ policy: denying(`target == 'thing/${UUID}'`) });
    expect(decision({ id: UUID.replaceAll('-', '').toUpperCase() })).toBe('deny');
  });

  test('is allowed only in the case that the rule gives, in whichever Unicode form', async () => {
    const { decision } = await setUp({ policy: [{ ...allow, when: "target == 'thing/e\u0301cole'" }] });
    expect(['école', 'École'].map((id) => decision({ id }))).toEqual(['allow', 'ask']);
  });

  test('meets a rule that asks as well as the default, not in its place', async () => {
    const { verdict } = await setUp({
      policy: [{ name: 'mild', when: "args.id == 'a'", then: 'ask', role: 'clerk' }],
    });
    const roles = ['a', 'A'].map((id) => verdict({ id }).requirements.map(({ role }) => role));
    expect(roles).toEqual([['clerk'], ['clerk', 'approver']]);
  });

  test.each([
    "args.note == 'DRAFT'",
    "args.id.matches('[A-Z]')",
    "target.matches('^thing/[A-Z]')",
    "bytes(args.id) == b'ABC'",
  ])('leaves %s exact', async (when) => {
    const { decision } = await setUp({ policy: denying(when) });
    expect([decision({ id: 'abc', note: 'draft' }), decision({ id: 'ABC', note: 'DRAFT' })]).toEqual([
      'allow',
      'deny',
    ]);
  });
});

describe('a free-form map', () => {
  const properties = { options: { type: 'object' }, env: { type: 'object' } };

  test.each([
    'has(args.options.force)',
    "'force' in args.options",
    "args.options.exists(name, name == 'force')",
    '[args.options].exists(each, has(each.force))',
    'has(chosen.force)',
  ])('cannot slip another case past %s, while one that no rule reads holds any names', async (when) => {
    const { call } = await setUp({ properties, let: { chosen: 'args.options' }, policy: denying(when) });
    expect(call({ id: 'a', options: { FORCE: true } }).denial.message).toContain('may take it for "force"');
    const args = { id: 'a', options: { Other: 1 }, env: { force: '1', FORCE: '2' } };
    expect(call(args).args).toEqual(args);
  });

  test('that a rule reads as a whole holds no two names that differ only in case', async () => {
    const { call } = await setUp({ properties, policy: denying('args.options[args.id] > 1') });
    expect(call({ id: 'a', options: { a: 1, A: 2 } }).denial.code).toBe('invalid_arguments');
  });
});

describe('a symlink', () => {
  const writing = (write, more = {}) =>
    setUp({ on: 'files', apply: { write, content: '{{ args.note }}' }, ...more });

  test.each([
    ['{{ args.id }}.md', 'thing/{{ args.id }}', 'new.md', 'pay.md', 'thing/pay'],
    ['new/{{ args.id }}', 'thing/{{ args.id }}', 'new/new', 'new/old/pay', 'thing/old/pay'],
    ['d/v-{{ args.id }}.md', 'thing/{{ args.id }}/text', 'd/v-new.md', 'd/v-pay.md', 'thing/pay/text'],
    ['{{ args.id }}/{{ args.note }}', 'thing/{{ args.note }}@{{ args.id }}', 'new/n', 'old/m', 'thing/m@old'],
    ['d/{{ args.id }}', 'file/d/{{ args.id }}', 'd/new', 'elsewhere/pay', 'file/elsewhere/pay'],
    ['./{{ args.id }}.md', 'thing//{{ args.id }}', 'new.md', 'pay.md', 'thing/pay'],
    ['current/a', 'file/current/a', 'current/a', 'v2/a', 'file/v2/a'],
  ])('at %s, for %s, adds the target that it leads to', async (path, target, name, real, expected) => {
    const { linked } = await writing(path, { target });
    expect(linked({ id: 'new', note: 'n' }, name, real).slice(1)).toEqual([expected]);
  });

  test.each([
    ['{{ args.id }}.md', 'thing/{{ args.id }}', 'new.md', 'pay.txt'],
    ['new/{{ args.id }}', 'thing/{{ args.id }}', 'new/new', 'secret/new'],
    ['{{ args.id }}', 'thing/all', 'new', 'pay'],
    ['fixed.md', 'thing/{{ args.note }}', 'fixed.md', 'pay.md'],
    ['{{ args.id.lowerAscii() }}', 'thing/{{ args.id.lowerAscii() }}', 'new', 'pay'],
  ])('at %s, for %s, is refused where no target can name its end', async (path, target, name, real) => {
    const { linked } = await writing(path, { target });
    expect(linked({ id: 'new', note: name }, name, real).message).toContain('no target for where it leads');
  });

  test('cannot leave the scope, even if another target happens to end in its name', async () => {
    const target = ['list/{{ args.note }}', 'thing/{{ args.id }}'];
    const { linked } = await writing('{{ args.id }}.md', { target, scope: ['list/*', 'thing/new'] });
    expect(linked({ id: 'new', note: 'new.md' }, 'new.md', 'pay.md').message).toContain('outside your scope');
  });

  test.each([
    { policy: denying("args.id == 'pay'") },
    { policy: denying("target == 'thing/pay'") },
    { policy: [allow], checks: [{ require: "args.id != 'pay'", else: 'private' }] },
  ])('is judged as a call that names its end outright: %j', async (guard) => {
    const { linked, decision } = await writing('{{ args.id }}.md', guard);
    const args = { id: 'new', note: 'n' };
    const decisions = ['pay.md', 'other.md'].map((real) => decision(args, linked(args, 'new.md', real)));
    expect(decisions).toEqual(['deny', 'allow']);
  });
});
