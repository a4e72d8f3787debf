import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { afterAll, expect, test } from 'vitest';
import { parse } from 'yaml';
import { businessConfig } from '../support/business.ts';
import { ROOT } from '../support/program.ts';
import { slack, webhook } from './receiver.ts';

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
