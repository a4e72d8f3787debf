import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadConfiguration } from './load.ts';

const EXAMPLE = readFileSync(join(import.meta.dirname, '../../../examples/refunds/countersign.yaml'), 'utf8');
const folder = mkdtempSync(join(tmpdir(), 'countersign-config-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(content) {
  writeFileSync(join(folder, 'rules.yaml'), content);
  return loadConfiguration(join(folder, 'rules.yaml'));
}

test('line endings, a byte-order mark and comments change nothing', async () => {
  const { hash } = await load(EXAMPLE);
  expect((await load(`\uFEFF# more\n${EXAMPLE}`.replaceAll('\n', '\r\n'))).hash).toBe(hash);
});

test.each([
  ['people:', 'peple:', /unknown key "peple"\. Did you mean "people"\?/],
  ['      if_match: order', '      if_mach: order', /Did you mean "if_match"/],
  ['if_match: order', 'if_match: ordr', /ordr/],
  ['bind: [note]', 'bnd: [note]', /Did you mean "bind"/],
  ['type: http', 'type: htp', /must be http or files/],
  ['effect: read', 'effect: reading', /must be read or reversible or irreversible/],
  ['[get_order, refund_order', '[get_ordr, refund_order', /no action "get_ordr"\. Did you mean "get_order"/],
  [
    'role: finance, expires',
    'role: finanse, expires',
    /nobody has the role "finanse"\. Did you mean "finance"/,
  ],
  ['expires: 1h', 'expires: 60', /must be a duration/],
  ['args.amount_cents > 4000', 'args.amount > 4000', /no argument "amount"/],
  ['observed.order.state in', 'observed.order.status in', /no field in `bind` named "status"/],
  ['observed.order.state in', 'observed.ordr.state in', /no observation "ordr"/],
  ['<= ceiling &&', '<= cieling &&', /no variable "cieling"\. Did you mean "ceiling"/],
  ["action.name == 'set_note'", "action.name == 'set_notes'", /no action "set_notes"/],
  ["action.effect == 'read'", "action.effect = 'read'", /=/],
  ['ceiling: 5000', 'ceiling: ceiling + 1', /defined in terms of itself/],
  [
    'target: "order/{{ args.order_id }}"',
    'target: "order/{{ observed.order }}"',
    /"observed" cannot be used here/,
  ],
  ['reference: "{{ result.id }}"', 'reference: {{ result.id }}', /must be in quotes/],
  ['undo: { action: set_note', 'undo: { action: put_note', /no action "put_note"/],
  ['owner: oncall', 'owner: on-call', /no person or role "on-call"/],
  ['actions: [refund_order], per', 'actions: [refund], per', /no action "refund"/],
  ['amount_cents: { type: integer }', 'amount_cents: { type: integer, maximun: 5 }', /maximum/],
  ['max: 20000', 'max: 9007199254740993', /would not be kept exactly/],
  ['then: allow }', 'then: allow, quorum: 2 }', /does not apply to `then: allow`/],
  ['name: large-refunds', 'name: refunds', /used twice/],
  ['{ get: "/orders/{{ args.order_id }}" }', '{ delete: "/orders/{{ args.order_id }}" }', /get|post/],
  ['"/refunds/{{ key }}"', '"/refunds/{{ key }}?token=${TOKEN}"', /Move it to the connection/],
  ['  lead: ', '  reviewer: ', /unique/],
])('%s written as %s is an error on its own line', async (right, wrong, cause) => {
  const line = EXAMPLE.slice(0, EXAMPLE.indexOf(right)).split('\n').length;
  const { message } = await load(EXAMPLE.replace(right, () => wrong)).catch((error) => error);
  expect(message.split('\n').filter((fault) => fault.includes(`rules.yaml:${line}:`))).toContainEqual(
    expect.stringMatching(cause),
  );
});

test('a write with no way back does not load', async () => {
  await expect(load(EXAMPLE.replace(/^ +undo:.*\n/m, ''))).rejects.toThrow(
    /set_note.effect: a reversible action needs `undo`/,
  );
  await expect(load(EXAMPLE.replace(/^ +recovery:.*\n/m, ''))).rejects.toThrow(
    /refund_order.effect: .*Add `recovery/,
  );
});

test('an empty file, UTF-16 and an alias bomb are each refused by name', async () => {
  const bomb = Array.from(
    { length: 12 },
    (_, n) => `k${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`,
  ).join('\n');
  await expect(load('')).rejects.toThrow(/rules\.yaml:1:1: the file must be a map/);
  await expect(load(Buffer.from(`\uFEFF${EXAMPLE}`, 'utf16le'))).rejects.toThrow(/as UTF-8/);
  await expect(load(`k0: &a0 x\n${bomb}`)).rejects.toThrow(/aliases cannot be expanded/);
});

test('a shared credential and a quorum that cannot be met are warnings', async () => {
  const { warnings } = await load(
    EXAMPLE.replace('SHOP_READ_TOKEN', 'SHOP_WRITE_TOKEN').replace('quorum: 2', 'quorum: 3'),
  );
  expect(warnings).toEqual([
    expect.stringContaining('shares the write credential'),
    expect.stringContaining('never be approved'),
  ]);
});

test("a rule that nobody could meet without an agent's owner is a warning, if it can match that agent", async () => {
  const owned = (actions) =>
    EXAMPLE.replace(/actions: \[get_order.*/, `actions: [${actions}]\n    owner: lead`);
  const warningsOf = async (text) => (await load(text)).warnings;
  expect(await warningsOf(owned('refund_order'))).toEqual([
    expect.stringMatching(/support-bot\.owner.*the rule large-refunds matches.*only reviewer could approve/),
  ]);
  expect(await warningsOf(owned('get_order, set_note'))).toEqual([]);
  const alone = owned('get_order, set_note').replace(
    'reviewer: { roles: [approver, ',
    'reviewer: { roles: [',
  );
  expect(await warningsOf(alone)).toEqual([expect.stringContaining('the rule notes matches')]);
  expect(await warningsOf(alone.replace(/.*name: notes.*/, ''))).toEqual([
    expect.stringContaining('no rule matches'),
  ]);
});
