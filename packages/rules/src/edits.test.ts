import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { isDefinedAsShown, loadConfiguration } from '@countersign/config';
import { findUnmatchedField } from '@countersign/core';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { inputsOf, limitTermsOf } from './limit-terms.ts';
import { endingOrDeadlineUnder } from './waiting.ts';
import { writersOf } from './writers.ts';

const EXAMPLE = readFileSync(join(import.meta.dirname, '../../../examples/refunds/countersign.yaml'), 'utf8');
const folder = mkdtempSync(join(tmpdir(), 'countersign-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

/** The example, after `edit` has changed its refund or the whole document. */
function load(edit?) {
  const document = parse(EXAMPLE);
  const refund = document.actions.refund_order;
  refund.args.properties.description = { type: 'object', default: { title: 'a' } };
  refund.args.properties.lines = { type: 'array', items: { anyOf: [{ type: 'string' }] } };
  edit?.(refund, document);
  writeFileSync(join(folder, 'rules.yaml'), JSON.stringify(document));
  return loadConfiguration(join(folder, 'rules.yaml'));
}
const original = await load();
const refundOf = ({ actions }) => actions.get('refund_order');

describe("an action's definition", () => {
  const isAsShown = async (edit) =>
    isDefinedAsShown(refundOf(await load(edit)), refundOf(original).definitionHash);

  test.each([
    (action) => (action.description = 'Pay back.'),
    (action) => (action.args.properties.order_id.description = 'Its number.'),
    (action) => (action.args.properties.description.description = 'Why.'),
    (action) => (action.args.properties.lines.items.anyOf[0].title = 'A line'),
    (action) => (action.claims = ['paid back']),
    (action) => (action.checks[1].message = 'Not now.'),
    (action) => Object.assign(action, { summary: 'Pay back', diff: { before: 1, after: 2 } }),
    (action) => (action.recovery.instructions = 'Ring them.'),
    (action) => (action.expose = ['drift', 'request']),
    (action) => Object.assign(action, { reconcile: { get: '/v2/{{ key }}' }, settles_within: '9m' }),
    (action) => Object.assign(action, { reference: '{{ result.number }}', result: '{{ result.id }}' }),
  ])('is as it was shown after %s', async (edit) => expect(await isAsShown(edit)).toBe(true));

  test.each([
    (action) => delete action.args.properties.description,
    (action) => (action.args.properties.description.default.title = 'b'),
    (action) => (action.args.properties.amount_cents.maximum = 9),
    (action) => (action.checks[1].require = 'true'),
    (action) => (action.let.ceiling = 1),
    (action) => (action.apply.body.silent = true),
    (action) => action.observe.order.bind.push('note'),
    (action) => (action.target = 'sale/{{ args.order_id }}'),
    (action) => (action.preview = true),
    (_, { connections }) => (connections.shop.url = 'https://other.example'),
  ])('has changed after %s', async (edit) => expect(await isAsShown(edit)).toBe(false));
});

test("a configuration's hash covers all that was written, and the order of observations", async () => {
  const [a, b] = [{ a: { get: '/a' } }, { b: { get: '/b' } }];
  const edits = [
    undefined,
    (action) => (action.description = 'Pay back.'),
    (action) => Object.assign(action.observe, a, b),
    (action) => Object.assign(action.observe, b, a),
    // The same as the default, which is no part of the hash.
    (_, document) => (document.breakers = original.document.breakers),
  ];
  const hashes = new Set();
  for (const edit of edits) hashes.add((await load(edit)).hash);
  expect(hashes.size).toBe(edits.length);
  expect(hashes).toContain(original.hash);
});

test('an edit shortens the life of a waiting proposal, and never lengthens it', async () => {
  const { name, definitionHash } = refundOf(original);
  const review = { action: { name, definitionHash }, targets: ['order/1'], request: {}, agent: {}, args: {} };
  const waiting = {
    facts: { action: name },
    details: { review },
    requirements: [],
    proposedAtMs: 1000,
    expiresAtMs: 61_000,
  };
  const under = async (expires, nowMs) =>
    endingOrDeadlineUnder(
      await load((_, all) => (all.policy = [{ name: 'a', then: 'ask', expires }])),
      waiting,
      nowMs,
    );
  expect(await under('10s', 10_999)).toEqual({ deadlineMs: 11_000 });
  expect(await under('10s', 11_000)).toMatchObject({ ending: { status: 'expired' } });
  expect(await under('1h', 2000)).toEqual({ deadlineMs: 61_000 });
});

test('a limit is known by what it reads, also through `let`, and not by the text around that', async () => {
  const configuration = await load((action, document) => {
    Object.assign(action.let, { share: 'shares[target]', shares: { a: ['{{ args.amount_cents }}'] } });
    const [first] = document.limits;
    const pers = ["{{ agent.name+' ' }}/{{ target }}", "to {{target}} by {{ agent.name + ' ' }}"];
    document.limits = pers.map((per, index) => ({ ...first, name: `l${index}`, per }));
  });
  const inputs = (template) => inputsOf(refundOf(configuration), template);
  expect(inputs('{{ share }}').sort()).toEqual(['args.amount_cents', 'target']);
  expect(inputs('{{ size(targets.map(target, target)) }}')).toEqual(['targets']);
  expect(limitTermsOf(configuration).map(({ groupsBy }) => groupsBy)).toEqual(
    Array(2).fill(["agent.name+' '", 'target']),
  );
});

describe('a stop', async () => {
  const writers = writersOf(
    await load((refund, { agents, actions, connections }) => {
      connections.disk = { type: 'files', root: '.' };
      const { recovery, effect } = refund;
      const args = { type: 'object', properties: { a: { type: 'string' }, b: { type: 'string' } } };
      const write = (target, connection, apply) => ({ effect, recovery, args, target, connection, apply });
      Object.assign(actions, {
        write_page: write('page/{{ args.a }}.md', 'disk', { write: '{{ args.a }}.md', content: 'x' }),
        edit_any: write('{{ args.a }}/{{ args.b }}', 'shop', { post: '/edits' }),
        only_undo: write('order/{{ args.a }}/hold', 'shop', { post: '/holds' }),
      });
      Object.assign(agents, {
        reader: { actions: ['get_order'], targets: ['**'] },
        writer: { actions: ['write_page'], targets: ['page/**'] },
        editor: { actions: ['edit_any'], targets: ['**'] },
        eu: { actions: ['refund_order'], targets: ['order/eu-*'] },
      });
    }),
  );

  test.each([
    {},
    { target: '**' },
    { target: '*/7' },
    { agent: 'eu', target: 'Order/EU-1' },
    { agent: 'eu', target: 'order/*-1' },
    { action: 'only_undo', target: 'order/7/hold' },
    { agent: 'writer', target: 'page/behind/a-link.txt' },
    { agent: 'editor', target: 'anything/1' },
  ])('on %j could cover something', (scope) => expect(findUnmatchedField(scope, writers)).toBeUndefined());

  test.each([
    [{ agent: 'reader' }, 'agent', ['support-bot', 'eu', 'writer', 'editor']],
    [{ agent: 'eu', action: 'set_note' }, 'action', ['refund_order']],
    [{ action: 'write_page', connection: 'shop' }, 'connection', ['disk']],
    [{ agent: 'eu', target: 'order/us-1' }, 'target', ['order/eu-*']],
    [{ agent: 'support-bot', target: '*' }, 'target', [expect.stringMatching(/^order\/\*/)]],
    [{ agent: 'editor', target: '*' }, 'target', ['**/**']],
    [{ agent: 'writer', target: 'pages/a.md' }, 'target', ['page/**.md', 'page/**']],
    [{ action: 'only_undo', target: 'order/7' }, 'target', expect.arrayContaining(['order/**/hold'])],
  ])('on %j misses at its %s', (scope, field, choices) =>
    expect(findUnmatchedField(scope, writers)).toEqual({ field, choices }),
  );
});
