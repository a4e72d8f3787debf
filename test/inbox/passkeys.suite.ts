import { sourceOfLog, verify } from '@countersign/audit';
import { laneOf, operationIdOf, operationStream, PASSKEYS, STOPS } from '@countersign/core';
import { afterEach, beforeAll, describe, expect, test } from 'vitest';
import { useBusiness } from '../support/business.ts';
import { plansOf, refundStep } from '../support/plans.ts';
import { seriousFaults } from './accessibility.ts';
import { press, reviewOf, sees, shareBrowser } from './browser.ts';
import { discard, rest } from './pages.ts';

const PHONE = { viewport: { width: 390, height: 800 } };

export function passkeysSuite() {
  const shop = useBusiness({
    inProcess: true,
    edit({ policy, people }) {
      const refunds = policy.find(({ name }) => name === 'refunds');
      Object.assign(refunds, { proof: 'passkey', standing: { max: '8h' } });
      people.traveller = { roles: ['finance'] };
    },
  });
  const origin = () => shop.system.url.replace('127.0.0.1', 'localhost');
  const refund = async (cents = 100, order = shop.order()) => ({
    order,
    ...(await shop.refund(shop.bot, order, cents)),
  });
  const invite = async (name) =>
    JSON.parse((await shop.system.local('enrol', name, '--url', shop.system.url, '--json')).stdout);

  const browserOf = shareBrowser();
  let reviewer, spare;

  async function newPage() {
    const page = await (await browserOf().newContext(PHONE)).newPage();
    return { page, session: await page.context().newCDPSession(page) };
  }

  /** Makes a page a phone that knows nobody, with a new one of Chromium's virtual authenticators. */
  async function newPhone({ page, session } = spare) {
    await page.context().clearCookies();
    await session.send('WebAuthn.disable');
    await session.send('WebAuthn.enable');
    const { authenticatorId } = await session.send('WebAuthn.addVirtualAuthenticator', {
      options: {
        protocol: 'ctap2',
        transport: 'internal',
        hasResidentKey: true,
        hasUserVerification: true,
        isUserVerified: true,
      },
    });
    const device = (method, more?) => session.send(`WebAuthn.${method}`, { authenticatorId, ...more });
    return { page, device, visit: (path) => page.goto(origin() + path) };
  }

  async function enrolled(name, on?) {
    const [phone, link] = [await newPhone(on), await invite(name)];
    await phone.page.goto(link.url);
    await press(phone.page, 'Make a passkey');
    await phone.page.getByRole('button', { name: 'Sign out' }).waitFor();
    return { ...phone, link };
  }

  /** Approves in the inbox, and returns the vote as the log has it. */
  async function signedVote(proposal, { page, visit } = reviewer) {
    await visit(reviewOf(proposal));
    await Promise.all([page.waitForResponse(/\/approve$/), press(page, 'Approve with passkey')]);
    return (await shop.oncall.events(proposal)).find(({ type }) => type === 'VoteCast').data;
  }

  /** The faults that verifying one proposal's part of the log finds. */
  const faultsOf = ({ id }) =>
    shop.system.inLog(async ({ reader }) => {
      const { faults } = await verify(sourceOfLog(reader, { filter: { proposal: id } }));
      return faults.map(({ code }) => code);
    }, 'read');

  beforeAll(async () => {
    [reviewer, spare] = [await enrolled('reviewer', await newPage()), await newPage()];
    return () => Promise.all([reviewer.page, spare.page].map(discard));
  });
  afterEach(() => Promise.all([reviewer.page, spare.page].map((page) => rest(page, origin()))));

  test('a person signs in with their passkey alone, and reaches the page that they asked for', async () => {
    const [{ page, visit }, proposal] = [reviewer, await refund()];
    await page.context().clearCookies();
    await visit(reviewOf(proposal));
    expect(await seriousFaults(page)).toEqual([]);
    const sent = page.waitForRequest((request) => request.url().endsWith('/sign-in/passkey'));
    await press(page, 'Sign in with a passkey');
    await sees(page, `Pay 100 cents back on ${proposal.order.id}`);

    const signIn = (await sent).postDataJSON();
    const stranger = shop.system.withToken(undefined);
    expect(await stranger.post('/inbox/sign-in/passkey', signIn)).toMatchObject({ http: 401 });
    const challenge = signIn.challenge.replace(/:\d/, ':9');
    expect(await stranger.post('/inbox/sign-in/passkey', { ...signIn, challenge })).toMatchObject({
      http: 401,
    });
  });

  test('a link makes one passkey, and none without its secret', async () => {
    const { page } = await newPhone();
    await page.goto(reviewer.link.url);
    await sees(page, 'A passkey has been made with this link already');
    expect(await seriousFaults(page)).toEqual([]);
    await page.goto((await invite('lead')).url.slice(0, -1));
    await press(page, 'Make a passkey');
    await sees(page, 'This link is incomplete');
  });

  test.each([
    [['nobody'], 'listed under `people`'],
    [['lead', '--url', 'http://inbox.example'], 'Browsers make no passkey for http://inbox.example'],
    [['lead', '--url', 'https://10.0.0.1'], 'Browsers make no passkey for https://10.0.0.1'],
  ])('no link is made for %j', async (args, words) => {
    expect((await shop.system.local('enrol', ...args)).stderr).toContain(words);
  });

  test('a signed vote runs the write and verifies, and a token alone cannot vote', async () => {
    const proposal = await refund();
    expect(await shop.reviewer.vote(proposal)).toMatchObject({ http: 403, code: 'passkey_required' });
    const vote = await signedVote(proposal);
    expect(vote).toMatchObject({
      voter: { tokenId: reviewer.link.id },
      proof: { digests: [proposal.digest] },
    });
    await shop.bot.until(proposal, 'executed');
    expect(proposal.order.effects()).toHaveLength(1);
    expect(await faultsOf(proposal)).toEqual([]);
  });

  test('a standing approval is signed with its terms, and a signature cannot be given other terms', async () => {
    const [{ page, visit }, proposal] = [reviewer, await refund()];
    const path = `/v1/proposals/${proposal.id}/approve`;
    await visit(reviewOf(proposal));
    await page.route(`**${path}`, (route) => route.abort(), { times: 1 });
    const sent = page.waitForRequest(`**${path}`);
    await page.locator('#standing-toggle').click();
    await press(page, 'Allow this and the same again, with passkey');
    const vote = (await sent).postDataJSON();
    for (const wider of [{ for: '2h' }, { uses: undefined }, { targets: ['order/*'] }]) {
      const altered = { ...vote, standing: { ...vote.standing, ...wider } };
      expect(await shop.reviewer.post(path, altered)).toMatchObject({ code: 'passkey_refused' });
    }
    expect(await shop.reviewer.post(`${path}?wait=60`, vote)).toMatchObject({ status: 'executed' });
    expect(await refund(100, proposal.order)).toMatchObject({
      status: 'executed',
      authorisedBy: { kind: 'standing' },
    });
  });

  test('one touch signs a batch, and covers only the votes that need it', async () => {
    const { page, visit, device } = reviewer;
    const batch = [await refund(), await shop.setNote(shop.bot, shop.order(), 'Late.'), await refund()];
    const touches = async () => (await device('getCredentials')).credentials[0].signCount;
    const before = await touches();
    await visit(`/inbox/batch?${batch.map(({ id }) => `id=${id}`).join('&')}`);
    await press(page, 'Approve 3 proposals with passkey');
    const signed = [];
    for (const proposal of batch) {
      await shop.bot.until(proposal, 'executed');
      signed.push(
        (await shop.oncall.events(proposal)).find(({ type }) => type === 'VoteCast').data.proof?.digests,
      );
    }
    const digests = [batch[0].digest, batch[2].digest];
    expect(signed).toEqual([digests, undefined, digests]);
    expect(await touches()).toBe(before + 1);
  });

  test("one touch signs a plan's digest, which covers every step that needs a passkey", async () => {
    const plan = await plansOf(shop.bot).propose([refundStep(shop.order(), 1), refundStep(shop.order(), 2)]);
    expect((await signedVote(plan)).proof.digests).toEqual([plan.digest]);
    await sees(reviewer.page, 'Steps 1 and 2 took effect.');
  });

  test('a device that did not verify its user casts no vote', async () => {
    const [{ page, visit, device }, proposal] = [await enrolled('lead'), await refund()];
    await visit(reviewOf(proposal));
    await device('setResponseOverrideBits', { isBadUV: true });
    await page.locator('#approve').click();
    await sees(page, 'did not check that it is you');
    await device('setUserVerified', { isUserVerified: false });
    await page.locator('#approve').click();
    await sees(page, 'Your device gave no passkey');
    expect(await shop.lead.read(proposal)).toMatchObject({ status: 'pending', votes: [] });
  });

  test('revoking a passkey discards its votes, ends its sessions, and lets nobody in with it', async () => {
    const [phone, proposal] = [await enrolled('traveller'), await refund(4500)];
    await phone.visit('/inbox');
    await sees(phone.page, 'One vote can count for more than one of these.');
    await signedVote(proposal, phone);
    expect((await shop.system.local('token', 'list')).stdout).toMatch(
      new RegExp(`${phone.link.id} +traveller +passkey .* active`),
    );
    await shop.system.local('token', 'revoke', phone.link.id);
    await reviewer.visit(reviewOf(proposal));
    await reviewer.page.locator('#approve').click();
    await expect.poll(async () => (await shop.lead.read(proposal)).votes).toHaveLength(2);
    expect(await shop.lead.read(proposal)).toMatchObject({ status: 'pending' });
    await reviewer.visit(`/inbox/history?text=${proposal.id}`);
    await sees(reviewer.page, 'reviewer voted for it. The vote of traveller no longer counts.');
    // The open page reloads itself, which would cut short a visit that began meanwhile.
    await sees(phone.page, 'Sign in with a passkey');
    await phone.visit('/inbox');
    await press(phone.page, 'Sign in with a passkey');
    await sees(phone.page, 'It may have been revoked');
  });

  test("revoking a person revokes their passkeys and unused links, and nobody else's", async () => {
    const { id } = await invite('traveller');
    const { stdout } = await shop.system.local('token', 'revoke', 'traveller');
    expect([stdout.includes(id), stdout.includes(reviewer.link.id)]).toEqual([true, false]);
  });

  describe("with the approval service's key, a thief", () => {
    let genuine;
    beforeAll(async () => void (genuine = await signedVote(await refund())));

    const asThief = (stream, eventsFor) =>
      shop.system.inLog(async (log) => {
        const stops = await log.reader.load(STOPS);
        await log.signer('approval').journal.record(stream, (state) => eventsFor(state, stops));
      });

    const forgeApproval = ({ id: proposalId, digest }, vote) =>
      asThief(operationStream(operationIdOf(proposalId)), ([proposal], { revision: stopsRevision }) => [
        { type: 'VoteCast', data: JSON.parse(JSON.stringify({ ...genuine, proposalId, digest, ...vote })) },
        {
          type: 'ProposalApproved',
          data: { proposalId, digest, lane: laneOf(proposal), stopsRevision, by: ['reviewer'] },
        },
      ]);

    test.each([
      ['no signature', () => ({ proof: undefined })],
      ["another proposal's signature", () => ({})],
      [
        'a signature that is said to cover it',
        ({ digest }) => ({ proof: { ...genuine.proof, digests: [digest] } }),
      ],
      ['a proof of another shape', ({ digest }) => ({ proof: { digests: [digest], assertion: null } })],
    ])('cannot run a write by a vote with %s', async (_, forged) => {
      const proposal = await refund();
      await forgeApproval(proposal, forged(proposal));
      expect(await shop.bot.until(proposal, 'denied')).toMatchObject({ code: 'forged_vote' });
      expect(proposal.order.effects()).toEqual([]);
      expect(await faultsOf(proposal)).toEqual(['forged_vote']);
    });

    test('cannot run a write by a vote that claims no passkey', async () => {
      const proposal = await refund();
      await forgeApproval(proposal, { proof: undefined, voter: { ...genuine.voter, tokenId: 'session_1' } });
      expect(await shop.bot.until(proposal, 'denied')).toMatchObject({ code: 'approval_withdrawn' });
      expect(proposal.order.effects()).toEqual([]);
    });

    // This leaves a fault that every verification of the log finds, so it comes last.
    test('can neither invite, nor enrol a passkey under an open invitation', async () => {
      const { id: passkeyId } = await invite('lead');
      await expect(
        asThief(PASSKEYS, () => [{ type: 'PasskeyInvited', data: { passkeyId } }]),
      ).rejects.toThrow(/approval/);
      const credential = { id: 'thief', publicKey: 'thief' };
      await asThief(PASSKEYS, () => [
        { type: 'PasskeyEnrolled', data: { passkeyId, credential, linkSignature: 'A'.repeat(86) } },
      ]);
      const passkeys = await shop.system.inLog(({ reader }) => reader.load(PASSKEYS), 'read');
      expect(passkeys.get(passkeyId)).not.toHaveProperty('credential');
      expect(await faultsOf(await refund())).toEqual(['forged_passkey']);
    });
  });
}
