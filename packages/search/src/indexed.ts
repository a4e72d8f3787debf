// What an index keeps of a proposal, in whichever database.
import {
  interestsIn,
  isCustomerName,
  namesOfDeciders,
  PLAN_ACTION,
  plannedStepsOf,
  requesterOf,
  sha256,
  type Json,
  type PartialReview,
  type Proposal,
} from '@countersign/core';
import { searchable } from './words.ts';

export interface PrivateText {
  /** `words` are searched. `requester` and `interested` name people, while a proposal waits for votes. */
  readonly kind: 'target' | 'words' | 'requester' | 'interested';
  readonly text: string;
}

/**
 * A two-byte hash that narrows the search for a name. It is too short to identify the name if the database leaves a stray
 * copy.
 */
export const bucketOf = (name: string): Buffer => Buffer.from(sha256(name).slice(0, 4), 'hex');

const MAX_SUMMARY_LENGTH = 500;
const MAX_REFERENCE_LENGTH = 200;
const MAX_ARGUMENT_LENGTH = 100;
const MAX_ARGUMENTS_LENGTH = 1000;
const MAX_ARGUMENT_COUNT = 100;

const peopleIn = (proposal: Proposal) => [
  ...new Set([...proposal.votes.map(({ voter }) => voter.name), ...namesOfDeciders(proposal)]),
];

/** Null unless it is a plan. */
export const stepActionsOf = ({ facts: { plan } }: Proposal): string[] | null =>
  plan ? [...new Set(plan.actions.flatMap((action) => action ?? []))] : null;

export function publicWordsOf(proposal: Proposal): string {
  const { id, status, facts, code } = proposal;
  const people = peopleIn(proposal);
  const actions = facts.plan ? [PLAN_ACTION, ...facts.plan.actions] : [facts.action];
  return [
    searchable.id(id),
    searchable.text([facts.agent, ...actions, facts.undoes && 'undo', status, code, ...people].join(' ')),
    ...people.map(searchable.person),
  ].join('\n');
}

/** The beginnings of the first strings and numbers, the least deeply nested first. */
function valuesIn(args: Json): string {
  const [met, values]: [Json[], string[]] = [[args], []];
  for (const value of met) {
    if (typeof value === 'string' || typeof value === 'number')
      values.push(String(value).slice(0, MAX_ARGUMENT_LENGTH));
    else if (typeof value === 'object' && value !== null && met.length < MAX_ARGUMENT_COUNT)
      met.push(...Object.values<Json>(value).slice(0, MAX_ARGUMENT_COUNT));
  }
  return values.join(' ').slice(0, MAX_ARGUMENTS_LENGTH);
}

/** A proposal that was denied before it had a summary is known only by what the agent sent. */
const gistOf = ({ summary, args }: PartialReview) =>
  summary ? summary.slice(0, MAX_SUMMARY_LENGTH) : valuesIn(args);

function privateWordsOf(proposal: Proposal): string | undefined {
  const { facts, details, explanation } = proposal;
  if (!details) return undefined;
  const { targets = [], source, editors, agent } = details.review;
  const customer = agent.onBehalfOf?.slice(0, MAX_REFERENCE_LENGTH);
  const answerers = customer && peopleIn(proposal).some(isCustomerName) ? [customer] : [];
  const texts = [
    ...(facts.plan ? plannedStepsOf(proposal).map(({ review }) => gistOf(review)) : [gistOf(details.review)]),
    facts.action === null ? details.action.slice(0, MAX_REFERENCE_LENGTH) : undefined,
    source?.reference.slice(0, MAX_REFERENCE_LENGTH),
    explanation?.reference?.slice(0, MAX_REFERENCE_LENGTH),
    customer,
  ];
  return [
    searchable.text([...texts, ...targets, ...editors].join(' ')),
    ...targets.map(searchable.target),
    ...[...editors, ...answerers].map(searchable.person),
  ].join('\n');
}

export function privateTextsOf(proposal: Proposal): PrivateText[] {
  const { status, details } = proposal;
  if (!details) return [];
  const textsOf = (kind: PrivateText['kind'], texts: readonly (string | null | undefined)[]) =>
    texts.flatMap((text) => (text ? [{ kind, text }] : []));
  const people = () => [
    ...textsOf('requester', [requesterOf(proposal)]),
    ...textsOf(
      'interested',
      interestsIn(details).map(({ key }) => key),
    ),
  ];
  return [
    ...textsOf('target', details.review.targets ?? []),
    ...textsOf('words', [privateWordsOf(proposal)]),
    ...(status === 'pending' ? people() : []),
  ];
}
