import { takesSlackVotes, type Configuration } from '@countersign/config';
import {
  fail,
  hashedId,
  isRevoked,
  NO_SUCH_PROPOSAL,
  ok,
  SLACK_NOT_ALLOWED,
  slackCredentialOf,
  slackPressStream,
  slackReviewOf,
  takePress,
  TOKENS,
} from '@countersign/core';
import type { Proposal, Result, Tokens } from '@countersign/core';
import type { PersonPrincipal } from '@countersign/identity';
import { loadProposal } from '@countersign/log';
import type { Approval } from '../approval.ts';
import { approve, reject } from '../decisions.ts';
import type { Press } from './press.ts';

const NO_REASON = 'Rejected in Slack, with no reason given.';

/** Slack says nothing of groups, so a person has only the roles that are listed under `people`. */
function personOf(
  { document }: Configuration,
  tokens: Tokens,
  { team, user }: Press,
): Result<PersonPrincipal, string> {
  for (const [name, { roles, slack }] of Object.entries(document.people)) {
    if (slack?.team !== team || slack.user !== user) continue;
    const voter = { name, roles, groups: [], tokenId: slackCredentialOf(name, slack), handoffId: null };
    return isRevoked(voter, tokens)
      ? fail('Your right to vote from Slack was revoked. Ask an operator to give it back.')
      : ok({ kind: 'person', name, voter });
  }
  return fail(
    `Countersign does not know your Slack account. Ask an operator to add team ${team} and user ${user} to your name, or use the inbox.`,
  );
}

/** A button proves nothing about what its message showed, so all that decides whether it gets buttons is asked again. */
function reasonNotToTake(
  { document }: Configuration,
  proposal: Proposal,
  { digest }: Press,
): string | undefined {
  if (digest !== proposal.facts.digest) return 'This button is for something other than this proposal.';
  // It is too late for any vote, and the usual refusal says why.
  if (proposal.status !== 'pending') return undefined;
  if (!takesSlackVotes(document, proposal.requirements)) return SLACK_NOT_ALLOWED.message;
  const review = slackReviewOf(proposal);
  return review.ok
    ? undefined
    : `Slack cannot show all of this proposal, because ${review.reason}. Open it in the inbox.`;
}

export const notRecorded = (why: string): string =>
  why.includes('not recorded') ? why : `Nothing was recorded. ${why}`;

/** Takes a press that Slack has signed. Returns what to tell its user, or nothing for a replay. */
export async function voteByPress(
  approval: Approval,
  configuration: Configuration,
  press: Press,
): Promise<string | undefined> {
  const { journal, watcher, logId } = approval;
  const { proposalId, answer, team, user, pressedAt, digest, note } = press;
  await watcher.catchUp();
  const found = await loadProposal(watcher, proposalId);
  if (!found) return notRecorded(NO_SUCH_PROPOSAL.message);
  const pressed = { proposalId, answer, team, user };
  const stream = slackPressStream(hashedId(logId, 'press', pressed, pressedAt));
  if (!(await journal.change(stream, (isTaken) => takePress(isTaken, pressed))).ok) return undefined;

  const person = personOf(configuration, await watcher.load(TOKENS), press);
  if (!person.ok) return notRecorded(person.reason);
  const reason = reasonNotToTake(configuration, found.proposal, press);
  if (reason) return notRecorded(reason);
  const deciding = { principal: person.value, configuration, id: proposalId };
  const decided =
    answer === 'approve'
      ? await approve(approval, deciding, { digest, comment: note })
      : await reject(approval, deciding, note ?? NO_REASON);
  if (!decided.ok) return notRecorded(decided.reason.message);
  if (answer === 'reject') return 'Your rejection is recorded.';
  return `Your vote is recorded. ${decided.value.proposal.approval ? 'The proposal is approved.' : 'The proposal waits for others.'}`;
}
