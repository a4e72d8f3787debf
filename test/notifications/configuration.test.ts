import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration, rolesOf, slackCredentialIn } from '@countersign/config';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { businessConfig } from '../support/business.ts';
import { ROOT } from '../support/program.ts';
import { slack, webhook } from './receiver.ts';
import { slackApp } from './slack-stand-in.ts';

const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
afterAll(() => rmSync(folder, { recursive: true }));

function load(section) {
  const file = join(folder, 'countersign.yaml');
  writeFileSync(
    file,
    businessConfig((document) => Object.assign(document, section)),
  );
  return loadConfiguration(file);
}

test.each([
  [slack('a', { roles: ['finanse'] }), 'Did you mean "finance"?'],
  [slack('a', { people: ['oncal'] }), 'Did you mean "oncall"?'],
  [slack('a', {}), 'reaches nobody'],
  [slack('a', { roles: ['finance'], url: 'http://127.0.0.1/typed-in' }), 'must come from the environment'],
  [webhook('a', { roles: ['finance'], secret: 'whsec_typed-in' }), 'must come from the environment'],
  [webhook('a', { roles: ['finance'], secret: undefined }), 'secret'],
])('a channel that would be silent or hold a secret does not load: %#', async (channel, advice) => {
  const { message } = await load({ notifications: { channel } }).catch((error) => error);
  expect(message).toContain(advice);
  expect(message).not.toContain('typed-in');
});

test.each([
  [slack('a', { requesters: true }), 'needs `type: webhook`'],
  [webhook('a', { requesters: true, roles: ['finance'] }), 'no `roles` or `people`'],
  [webhook('a', { requesters: true, people: ['oncall'] }), 'no `roles` or `people`'],
])('a channel that staff read cannot be given confirmation links: %#', async (channel, advice) => {
  const notifications = { channel: { ...channel, confirmation_links: true } };
  await expect(load({ notifications })).rejects.toThrow(advice);
});

test("the manual's example loads", async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(
    readFileSync(join(ROOT, 'docs/guides/notify-people.md'), 'utf8'),
  );
  expect(Object.keys((await load(parse(example))).document.notifications)).toHaveLength(2);
});

const ruleWith = (more, section?) => ({
  policy: [{ name: 'r', then: 'ask', role: 'finance', ...more }],
  notifications: { chat: slack('a', { roles: ['finance'] }) },
  ...section,
});
const appWith = (more) => ({ notifications: { app: slackApp('C012', { roles: ['finance'], ...more }) } });
const account = { roles: ['finance'], slack: { team: 'T012', user: 'U012' } };

test.each([
  [ruleWith({ escalate: { after: '15m', role: 'release' } }), 'the proposal expires after 15m'],
  [ruleWith({ escalate: { after: '1m', role: 'relese' } }), 'Did you mean "release"?'],
  [ruleWith({ escalate: { after: '1m', role: 'vacant' } }, { roles: ['vacant'] }), 'nobody has the role'],
  [ruleWith({ escalate: { after: '1m', role: 'finance' } }), 'asks finance already'],
  [ruleWith({ escalate: { after: '1m', role: 'release' }, by: 'requester' }), "in the requester's place"],
  [ruleWith({ remind: '2h', expires: '1h' }), 'the proposal expires after 1h'],
  [ruleWith({ remind: '1ms' }), 'up to 899,999 reminders of one proposal. Write 1m or more.'],
  [ruleWith({ remind: '30s', expires: '1h' }), 'Write 1m or more.'],
  [ruleWith({ remind: '1m', role: 'release' }), 'no channel would get these reminders'],
  [ruleWith({ remind: '1m' }, appWith({ events: ['approval.requested'] })), 'add approval.reminder'],
  [ruleWith({ remind: '1m', then: 'deny', role: undefined }), 'does not apply'],
  [ruleWith({ slack: true }), 'no channel would show the buttons'],
  [ruleWith({ slack: true }, appWith({})), 'no channel would show the buttons'],
  [ruleWith({ slack: true, proof: 'passkey' }), 'a passkey cannot sign in Slack'],
  [ruleWith({ slack: true, by: 'requester' }), 'a requester cannot answer in Slack'],
  [appWith({ token: 'xoxb-typed-in' }), 'must come from the environment'],
  [appWith({ signing_secret: 'typed-in' }), 'must come from the environment'],
  [appWith({ channel: '#finance' }), "the channel's ID"],
  [appWith({ requesters: true }), 'meant for staff'],
  [{ people: { lead: account, oncall: account } }, 'U012 is already lead'],
])(
  'a reminder, an escalation or a Slack app that could not work does not load: %#',
  async (section, advice) => {
    const { message } = await load(section).catch((error) => error);
    expect(message).toContain(advice);
    expect(message).not.toContain('typed-in');
  },
);

test('an escalation that no channel announces, and Slack with no accounts, load with a warning', async () => {
  const rule = { slack: true, escalate: { after: '1m', role: 'release' } };
  const { warnings } = await load(ruleWith(rule, appWith({ include_private: true })));
  expect(warnings.join('\n')).toMatch(/only in the inbox.*none of them can vote there/s);
});

test("the manual's example of a Slack app loads, with no warning about Slack", async () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(
    readFileSync(join(ROOT, 'docs/guides/approve-from-slack.md'), 'utf8'),
  );
  expect((await load({ ...parse(example), agents: {} })).warnings.join()).not.toContain('slack');
});

test("a vote from Slack has its person's roles only while the account is theirs", async () => {
  const { document } = await load({ people: { lead: account, oncall: { roles: ['finance'] } } });
  const voter = { name: 'lead', groups: [], tokenId: slackCredentialIn(document, 'lead') };
  const rolesWith = (slack) => rolesOf({ ...document, people: { lead: { ...account, slack } } }, voter);
  const mapped = document.people.lead.slack;
  expect([mapped, { ...mapped, user: 'U999' }, undefined].map(rolesWith)).toEqual([
    ['finance'],
    undefined,
    undefined,
  ]);
  expect(rolesOf(document, { ...voter, name: 'oncall' })).toBeUndefined();
});
