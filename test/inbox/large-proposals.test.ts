import { beforeAll, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { signIn } from './session.ts';

const business = useBusiness({ inProcess: true });
const propose = (note) => business.setNote(business.bot, business.order(), note);

async function page(path) {
  const { cookieName, token } = await signIn(business.system, 'reviewer');
  return (await fetch(business.system.url + path, { headers: { cookie: `${cookieName}=${token}` } })).text();
}

/** Newest first. A note is recorded twice, as an argument and in the request, so each large one weighs over 4 MiB. */
const ids = [];
beforeAll(async () => {
  for (const length of [1, 2_200_000, 2_200_000]) ids.unshift((await propose('x'.repeat(length))).id);
});

test('a page of large proposals ends early, and its cursor leads to the rest', async () => {
  const first = await business.reviewer.get('/v1/proposals?brief=true');
  const second = await business.reviewer.get(`/v1/proposals?cursor=${first.next}`);
  expect(first.items).toMatchObject(ids.slice(0, 2).map((id) => ({ id, status: 'pending', args: null })));
  expect(JSON.stringify(first).length).toBeLessThan(2000);
  expect(second).toMatchObject({ items: [{ id: ids[2], args: { note: 'x' } }], next: null });
});

test('a selection that is too large for one page takes votes only for what it shows', async () => {
  const html = await page(`/inbox/batch?${ids.map((id) => `id=${id}`).join('&')}`);
  expect(ids.map((id) => html.includes(`/v1/proposals/${id}/approve`))).toEqual([true, false, false]);
  expect(html).toContain(`href="/inbox/batch?id=${ids[1]}&#38;id=${ids[2]}"`);
});

test('a proposal that is too large to show can be rejected in the inbox, but not approved', async () => {
  const { id } = await propose('a\u007f'.repeat(150_000));
  const html = await page(`/inbox/proposals/${id}`);
  expect(html).toContain('too large to show');
  expect(['approve', 'reject'].map((verb) => html.includes(`/v1/proposals/${id}/${verb}`))).toEqual([
    false,
    true,
  ]);
  await business.reviewer.post(`/v1/proposals/${id}/reject`, { reason: 'Unreadable.' });
});
