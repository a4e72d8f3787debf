import { expect, test } from 'vitest';
import { unmetBy } from './authorisation.ts';
import { refuseUnlessApprover, refuseUnlessAsked, voterFactsOf, wouldHelp } from './quorum.ts';
import { slackCredentialOf } from './slack-votes.ts';
import { person, proposalAsking, rule } from './votes.fixture.ts';

const ACCOUNT = { team: 'T1', user: 'U1', generation: 1 };
const inSlack = { ...person('ann'), tokenId: slackCredentialOf('ann', ACCOUNT) };
const allowing = (more?) => rule({ slack: true, ...more });
const unmet = (asked) => unmetBy({ by: 'votes', voters: [inSlack] }, asked, proposalAsking(allowing()));

test('a vote from Slack meets a rule that allows it', () => {
  expect(unmet([allowing()])).toEqual([]);
  expect(refuseUnlessApprover(inSlack, proposalAsking(allowing()))).toBeUndefined();
});

test.each([
  ['does not allow it', rule({ rule: 'other' })],
  ['needs a passkey', allowing({ rule: 'other', proof: 'passkey' })],
  ['asks the requester', allowing({ rule: 'other', role: null, byRequester: true })],
])('Slack can neither approve nor reject if one of the rules %s', (_, other) => {
  const proposal = proposalAsking(allowing(), other);
  expect(unmet([allowing(), other])).toHaveLength(2);
  for (const refuse of [refuseUnlessApprover, refuseUnlessAsked])
    expect(refuse(inSlack, proposal)).toMatchObject({ code: 'forbidden' });
});

test('someone whose vote from Slack no longer counts is asked again', () => {
  const proposal = proposalAsking(allowing(), rule({ rule: 'budget' }));
  const [ann, cast] = [person('ann'), inSlack].map((voter) => voterFactsOf(voter, proposal));
  expect(wouldHelp(ann, proposal.requirements, [cast])).toBe(true);
});
