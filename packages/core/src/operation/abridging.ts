// An operation's state must not grow with the large proposals that its latest one has replaced. So it keeps of those only
// what rules and searches ask for, and notes which event holds the rest.
import type { StreamHead } from '../log/event.ts';
import type { Draft, Recorded } from '../log/stream.ts';
import type { Explanation, Operation, Proposal, ProposalDetails } from './proposal.ts';

const MAX_SMALL_PAYLOAD_WEIGHT = 8192;
/** Searches index no more of a text than this. */
const MAX_KEPT_TEXT_LENGTH = 500;
/** Roughly the bytes of a proposal whose payloads are small. */
const PROPOSAL_SIZE = 4000;

const largePayloads = new WeakMap<object, { readonly origin: StreamHead; readonly length: number }>();

export function noteLargePayload({
  payload,
  payloadWeight: length = 0,
  revision,
  hash,
}: Recorded<Draft>): void {
  if (payload && length > MAX_SMALL_PAYLOAD_WEIGHT)
    largePayloads.set(payload, { origin: { revision, hash }, length });
}

/** A slice alone would keep the whole text in memory. */
const beginningOf = (text: string) => structuredClone(text.slice(0, MAX_KEPT_TEXT_LENGTH));

function abridgeDetails(details: ProposalDetails): ProposalDetails {
  const abridgedFrom = largePayloads.get(details)?.origin;
  if (!abridgedFrom) return details;
  const { args, observed, observedFrom, version, diff, request, summary, source, plan, ...review } =
    details.review;
  return {
    ...details,
    abridgedFrom,
    review: {
      ...review,
      args: {},
      source: source && { reference: beginningOf(source.reference) },
      ...(summary !== undefined && { summary: beginningOf(summary) }),
    },
  };
}

function abridgeExplanation(explanation: Explanation): Explanation {
  const abridgedFrom = largePayloads.get(explanation)?.origin;
  const { reference } = explanation;
  return abridgedFrom ? { abridgedFrom, ...(reference !== undefined && { reference }) } : explanation;
}

/** For a proposal that a later one has replaced. */
export function abridge(proposal: Proposal): Proposal {
  const { details, explanation, endedByName } = proposal;
  return {
    ...proposal,
    ...(details && { details: abridgeDetails(details) }),
    // A person's reason is of bounded length, and a retry of their request is compared with it.
    ...(explanation && endedByName === undefined && { explanation: abridgeExplanation(explanation) }),
  };
}

/** Such a proposal must be made whole before it is shown. */
export const isAbridged = ({ details, explanation }: Proposal): boolean =>
  (details?.abridgedFrom ?? explanation?.abridgedFrom) !== undefined;

/** Undefined for a single proposal, which holds all of its events. */
export function sizeOfOperation(operation: Operation): number | undefined {
  if (operation.length < 2) return undefined;
  const sizeOf = (payload: object | undefined) => (payload && largePayloads.get(payload)?.length) ?? 0;
  return operation.reduce(
    (sum, { details, explanation }) => sum + PROPOSAL_SIZE + sizeOf(details) + sizeOf(explanation),
    0,
  );
}
