import {
  AGENT_PERFORMS,
  digestOf,
  lacksContent,
  MAY_MOVE,
  UNRECORDED_CONTENT,
  type JsonObject,
  type PartialReview,
  type Proposal,
} from '@countersign/core';
import { joined, markup, type Content } from '../markup.ts';
import type { Visit } from '../page.ts';
import { card, notice, untrusted, untrustedLabel } from '../parts/blocks.ts';
import { showDiff } from '../parts/diff.ts';
import { code, counted, folded, visible, wholeText } from '../parts/text.ts';
import { facts, isEmpty, showValue, showValueWith } from '../parts/values.ts';
import { reviewPath } from '../paths.ts';
import { repeatsOfArguments } from './repeats.ts';

/**
 * Whether the review has the recorded digest. A vote names the digest, so the page must not show a review that
 * differs from it.
 */
export const matchesDigest = ({ details, facts: { digest } }: Proposal): boolean =>
  details !== undefined && digestOf(details.nonce, details.review) === digest;

export const summaryLabel = untrustedLabel('the summary quotes the agent and the target');

export const proposalLink = (id: string): Content => markup`<a href="${reviewPath(id)}">${code(id)}</a>`;

/** A developer meets it on every call, so it takes one line and is no warning. */
export const performerNote = ({ action }: Pick<PartialReview, 'action'>): Content =>
  action?.performedBy === 'agent' &&
  markup`<details class="performer"><summary><strong>${AGENT_PERFORMS.title}.</strong> ${AGENT_PERFORMS.brief}</summary>
    <p>${AGENT_PERFORMS.limits}</p><p>${AGENT_PERFORMS.remedy}</p></details>`;

/** An action's `fold` relies on its summary and diff, which may have been other ones under another configuration. */
export function namesToFold(
  { configuration }: Visit,
  { facts }: Proposal,
  { action, summary }: PartialReview,
): readonly string[] {
  const holds = action && summary && configuration.hash === facts.configurationHash;
  return (holds && configuration.actions.get(action.name)?.fold) || [];
}

function argumentsCard(args: JsonObject, toFold: readonly string[]): Content {
  const entries = Object.entries(args);
  const closed = entries.filter(([name]) => toFold.includes(name));
  if (closed.length === 0) return untrusted('Arguments', 'from the agent', showValue(args));
  const open = entries.filter(([name]) => !toFold.includes(name));
  const rest = showValue(Object.fromEntries(closed));
  if (open.length === 0)
    return markup`<div class="folded-card">${folded('Arguments', untrusted('Arguments', 'from the agent', rest))}</div>`;
  return untrusted('Arguments', 'from the agent', [
    showValue(Object.fromEntries(open)),
    folded(counted(closed.length, 'more argument'), rest),
  ]);
}

export function askedFor(review: PartialReview, toFold: readonly string[]): Content {
  const { action, diff, args, request, observed } = review;
  return [
    diff &&
      untrusted('What changes', 'from the target and the agent', [
        lacksContent({ diff, observed }) &&
          notice('warning', 'This is not the whole change.', UNRECORDED_CONTENT),
        showDiff(diff),
      ]),
    argumentsCard(args, toFold),
    request &&
      action?.performedBy !== 'agent' &&
      untrusted(
        'Exact request',
        "holds the agent's values",
        showValueWith(request, repeatsOfArguments(request, args)),
      ),
  ];
}

/** On a narrow screen the decision comes after all that it is about. This stays in view until then. */
export const DECISION_LINK = markup`<a class="to-decision button" href="#decision-cards">Go to the decision</a>`;

const BOUND_BY_HASH = markup`<p class="quiet">Text that is too large to record here, and a request that holds a secret, are recorded as hashes. Nothing is written unless they still match.</p>`;

function describeBinding({ action, conditional, observed }: PartialReview): string | undefined {
  if (action?.effect === 'read' || conditional === undefined) return undefined;
  if (action?.performedBy === 'agent')
    return isEmpty(observed)
      ? undefined
      : 'Checked again when the agent starts. Nothing notices a change after that.';
  if (conditional) return 'Checked again before the write, and by the target as it writes.';
  if (isEmpty(observed)) return 'No state is observed. Only the request is checked again.';
  return 'Checked again just before the write. The target will not notice a change after that.';
}

function observedState(review: PartialReview, atWrite: JsonObject | undefined): Content {
  const { observed, observedFrom, mayMove, version = null, boundContent = [] } = review;
  const binding = describeBinding(review);
  const content = [
    !isEmpty(observed) && showValue(observed, 'may fold'),
    mayMove && facts({ 'May move': [joined(mayMove.map(code)), markup`<p class="quiet">${MAY_MOVE}</p>`] }),
    atWrite && facts({ 'At the write': showValue(atWrite, 'may fold') }),
    version !== null && facts({ Version: showValue(version) }),
    boundContent.length > 0 && facts({ 'Bound by hash': [joined(boundContent.map(code)), BOUND_BY_HASH] }),
    !isEmpty(observedFrom) && folded('How it was read', showValue(observedFrom)),
    binding && markup`<p class="footnote">${binding}</p>`,
  ];
  return content.some(Boolean) && untrusted('Observed state', 'from the target', content);
}

export const evidenceFor = (review: PartialReview, observedAtWrite?: JsonObject): Content => [
  observedState(review, observedAtWrite),
  review.source &&
    untrusted(
      'Source',
      review.undoes === null ? "the agent's claim" : 'from the operator',
      facts({
        Reference: wholeText(review.source.reference),
        Evidence: review.source.evidence !== undefined && showValue(review.source.evidence),
      }),
    ),
];

export function aboutProposal({ facts: { digest, revises } }: Proposal, review: PartialReview): Content {
  const { proposalId, agent, action, context, editors, undoes } = review;
  return card(review.plan ? 'Plan' : 'Proposal', [
    facts({
      Agent: visible(agent.name),
      'Owned by': agent.owner && visible(agent.owner),
      'Acting for': agent.onBehalfOf && visible(agent.onBehalfOf),
      Context: !isEmpty(context) && showValue(context),
      [undoes ? 'Asked for by' : 'Shaped by']: editors.length > 0 && joined(editors.map(visible)),
      Revises: revises && proposalLink(revises),
      Undoes: undoes && proposalLink(undoes),
      Connection: action?.connection,
      Id: code(proposalId),
      Digest: code(digest),
    }),
    action && folded("Hash of the action's definition", code(action.definitionHash)),
  ]);
}
