// Whom a waiting proposal asks. The index supplies only the facts, and the core's own rules judge them.
import { stillValid, voterFactsOf, wouldHelp } from '@countersign/core';
import type { Proposal, Requirement, Standing, Voter } from '@countersign/core';
import type { AskedPerson } from './port.ts';

interface Voting {
  readonly requirements: readonly Requirement[];
  readonly voters: readonly (Voter & Standing)[];
}

/** The rules and the votes so far, as JSON that holds no private text. Null unless the proposal waits for people. */
export function votingOf(proposal: Proposal): string | null {
  const { status, details, requirements, votes } = proposal;
  if (status !== 'pending' || !details) return null;
  const voters = votes.map(({ voter }) => voterFactsOf(voter, proposal));
  return JSON.stringify({ requirements, voters } satisfies Voting);
}

/** Returns a test of whether this person's vote would help. A long queue has few different cases, each judged once. */
export function needsVoteOf(person: AskedPerson): (voting: string, standing: Standing) => boolean {
  const answers = new Map<string, boolean>();
  return (voting, standing) => {
    const key = `${standing.isRequester} ${standing.hasInterest} ${voting}`;
    const known = answers.get(key);
    if (known !== undefined) return known;
    const { requirements, voters } = JSON.parse(voting) as Voting;
    const answer = wouldHelp({ ...person, ...standing }, requirements, stillValid(voters, person));
    answers.set(key, answer);
    return answer;
  };
}
