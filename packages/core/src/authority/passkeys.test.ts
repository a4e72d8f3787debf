import { describe, expect, test } from 'vitest';
import { enrolPasskey, linkKeyOf, PASSKEYS, passkeysAt, usablePasskeys } from './passkeys.ts';
import { refuseUnlessSigned, stillValid, unmetRequirements } from './quorum.ts';
import { signatureClaimedBy, voteChallengeOf } from './signed-votes.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const ORIGIN = 'https://inbox.example';
const NOW = { revoked: new Set(), nowMs: 10 };
const CREDENTIAL = { id: 'credential', publicKey: 'key' };

const linkOf = (name) => ({ passkeyId: `passkey_${name}`, secret: `secret of ${name}` });
const invite = (name) => ({
  type: 'PasskeyInvited',
  timeMs: 1,
  data: {
    passkeyId: `passkey_${name}`,
    name,
    origin: ORIGIN,
    linkKey: linkKeyOf(linkOf(name).secret),
    expiresAtMs: 100,
  },
});
const after = (...events) => events.reduce(PASSKEYS.kind.evolve, PASSKEYS.kind.initial);

const INVITED = [invite('ann'), invite('bob')];
const [ENROLLED] = enrolPasskey(after(...INVITED), linkOf('ann'), CREDENTIAL, NOW).value;
const namesAfter = (...events) => usablePasskeys(after(...INVITED, ...events), NOW).map(({ name }) => name);

describe('enrolling', () => {
  test("a link enrols a passkey for the admin's person, until that is revoked", () => {
    expect([namesAfter(), namesAfter(ENROLLED)]).toEqual([[], ['ann']]);
    expect(usablePasskeys(after(...INVITED, ENROLLED), { revoked: new Set(['passkey_ann']) })).toEqual([]);
  });

  test.each([
    ['is incomplete', { ...linkOf('bob'), secret: 'secret of bo' }, NOW],
    ['is incomplete', linkOf('nobody'), NOW],
    ['has expired', linkOf('bob'), { ...NOW, nowMs: 100 }],
    ['was revoked', linkOf('bob'), { ...NOW, revoked: new Set(['passkey_bob']) }],
    ['with this link already', linkOf('ann'), NOW],
    ['is enrolled already', linkOf('bob'), NOW],
  ])('is refused with "%s"', (words, link, now) => {
    expect(enrolPasskey(after(...INVITED, ENROLLED), link, CREDENTIAL, now).reason.message).toContain(words);
  });

  test.each([
    ['another credential', { credential: { id: 'credential', publicKey: "a thief's" } }],
    ["another person's invitation", { passkeyId: 'passkey_bob' }],
    ['no invitation', { passkeyId: 'passkey_eve' }],
    ['no signature', { linkSignature: undefined }],
  ])('what the log shows of an enrolment cannot be used with %s', (_, change) => {
    expect(namesAfter({ ...ENROLLED, data: { ...ENROLLED.data, ...change } })).toEqual([]);
  });

  test('a passkey is not replaced, even by whoever has its link', () => {
    const other = { id: 'other', publicKey: 'other' };
    const [second] = enrolPasskey(after(...INVITED), linkOf('ann'), other, NOW).value;
    expect(after(...INVITED, ENROLLED, second).get('passkey_ann').credential).toEqual(CREDENTIAL);
  });

  test('a page at another address is told the right one', () => {
    const usable = usablePasskeys(after(...INVITED, ENROLLED), NOW);
    expect(passkeysAt(ORIGIN, usable).value).toEqual(usable);
    expect(passkeysAt('http://10.0.0.1', usable).reason.message).toContain(`Open the inbox at ${ORIGIN}.`);
    expect(passkeysAt(ORIGIN, []).reason.message).toContain('You have no passkey');
  });
});

describe('a rule with proof', () => {
  const signed = (name, roles?) => ({ ...person(name, roles), tokenId: `passkey_${name}` });
  const proposal = proposalAsking(rule({ proof: 'passkey' }), rule({ role: 'release' }));
  const unmetRoles = (...voters) =>
    unmetRequirements(proposal.requirements, voters, proposal).map(({ role }) => role);

  test('counts only signed votes, while other rules count both kinds', () => {
    expect(unmetRoles(person('ann', ['finance', 'release']))).toEqual(['finance']);
    expect(unmetRoles(signed('ann'), person('rita', ['release']))).toEqual([]);
    expect(unmetRoles(signed('ann', ['finance', 'release']))).toEqual([]);
  });

  test('refuses an unsigned vote only from someone whom it asks', () => {
    const refusals = [person('ann'), signed('ann'), person('rita', ['release'])].map(
      (voter) => refuseUnlessSigned(voter, proposal)?.code,
    );
    expect(refusals).toEqual(['passkey_required', undefined, undefined]);
  });

  test('a signed vote gets no role from the groups that it claims', () => {
    const voters = [person('ann', []), signed('bob', [])].map((voter) => ({ ...voter, groups: ['finance'] }));
    const counted = stillValid(voters, { tokens: NOW, rolesOf: ({ groups }) => groups });
    expect(counted.map(({ roles }) => roles)).toEqual([['finance'], []]);
  });

  test("a signature can stand only for its passkey's person, and for a digest that it covers", () => {
    const proof = { digests: ['v1:a', 'v1:b'], assertion: {} };
    const claim = (change, digest = 'v1:b') =>
      signatureClaimedBy({ voter: signed('ann'), proof, ...change }, digest, after(...INVITED, ENROLLED));
    expect(claim({}).challenge).toBe(voteChallengeOf(['v1:a', 'v1:b']));
    expect([
      claim({}, 'v1:c'),
      claim({ voter: { ...signed('ann'), name: 'bob' } }),
      claim({ voter: { ...signed('ann'), handoffId: 'task' } }),
      claim({ voter: signed('bob') }),
      claim({ proof: undefined }),
      claim({ proof: { digests: 'v1:a\nv1:b' } }),
    ]).toEqual(Array(6).fill(undefined));
  });
});
