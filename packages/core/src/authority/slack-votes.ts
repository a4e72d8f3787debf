import type { Requirement } from '../operation/requirement.ts';
import { hashJson } from '../values/json.ts';

const PREFIX = 'slack_';

export interface SlackAccount {
  readonly team: string;
  readonly user: string;
  /** Raised to let a person vote from Slack again after a revocation. */
  readonly generation: number;
}

/** Stands where a vote names its token. So it can be revoked as a token is, and a new mapping discards earlier votes. */
export const slackCredentialOf = (name: string, { team, user, generation }: SlackAccount): string =>
  PREFIX + hashJson([name, team, user, generation]).slice(0, 24);

export const isViaSlack = ({ tokenId }: { readonly tokenId?: string }): boolean =>
  tokenId?.startsWith(PREFIX) ?? false;

/** A person has one vote for all the rules that ask, so each of them must allow Slack. */
export const allowsSlack = (requirements: readonly Requirement[]): boolean =>
  requirements.every(({ slack, proof, byRequester }) => slack && !proof && !byRequester);

/** Leaves out votes from Slack unless they are allowed. Their voters may then vote again elsewhere. */
export const admittedBy = <Cast extends { readonly name: string; readonly tokenId?: string }>(
  requirements: readonly Requirement[],
  voters: readonly Cast[],
): Cast[] => voters.filter((voter) => !isViaSlack(voter) || allowsSlack(requirements));
