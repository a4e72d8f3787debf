import {
  describeDeciders,
  hasVoted,
  inWords,
  isoTime,
  plannedStepsOf,
  shownNameOf,
  type Proposal,
} from '@countersign/core';
import { canSee, validVoters } from '@countersign/identity';
import { loadPage, type ProposalQuery } from '@countersign/search';
import { joined, markup, type Content, type Markup } from '../markup.ts';
import type { Visit } from '../page.ts';
import { reviewPath, withQuery } from '../paths.ts';
import { markingStandIns } from '../plans/stand-ins.ts';
import { notice, untrustedLabel } from './blocks.ts';
import { briefCauseOf, environmentOf, originOf, statusBadge, titleOf } from './status.ts';
import { beginningOf, code, counted, time, visible } from './text.ts';

export const PAGE_SIZE = 50;
/** A page ends early once it has read so much, since every row's proposal must be verified whole. */
export const MAX_PAGE_WEIGHT = 32 * 1024 * 1024;
const MAX_TARGETS_LENGTH = 80;
const MAX_ARGUMENTS_LENGTH = 160;

interface Listing<Row> {
  readonly items: readonly Row[];
  readonly untrusted: readonly string[];
  readonly next: string | null;
}

/**
 * The views only find proposals. What is shown comes from their verified streams. Only its row is kept of each
 * proposal.
 */
export const list = <Row>(
  { context, principal }: Visit,
  query: ProposalQuery,
  rowOf: (proposal: Proposal) => Row | undefined | Promise<Row | undefined>,
  maxWeight = MAX_PAGE_WEIGHT,
): Promise<Listing<Row>> =>
  loadPage(
    context,
    query,
    ({ proposal }) => (canSee(context.names, principal, proposal) ? rowOf(proposal) : undefined),
    maxWeight,
  );

/** Without a summary, the arguments are all that tells one proposal from another. */
function argumentsOf({ details }: Proposal): Content {
  const { summary, args = {} } = details?.review ?? {};
  if (summary || Object.keys(args).length === 0) return undefined;
  return markup`<code>${beginningOf(JSON.stringify(args), MAX_ARGUMENTS_LENGTH)}</code>`;
}

function actionsOf({ facts: { action, plan, step } }: Proposal): Content {
  if (plan) return [...new Set(plan.actions.flatMap((name) => name ?? []))].join(', ');
  return step ? `${action ?? 'an action'}, as step ${step.index + 1} of a plan` : action;
}

export function describeRow(proposal: Proposal, more?: Content): Content {
  const { id, details } = proposal;
  const { targets } = details?.review ?? {};
  const where = targets && markup`<code>${beginningOf(targets.join(', '), MAX_TARGETS_LENGTH)}</code>`;
  const references = plannedStepsOf(proposal).flatMap((step) => step.references ?? []);
  const row = markup`<div class="what"><a id="open-${id}" class="title" href="${reviewPath(id)}">${beginningOf(titleOf(proposal))}</a>
    <div class="quiet">${joined([visible(originOf(proposal)), actionsOf(proposal), where ?? argumentsOf(proposal), environmentOf(proposal)], ' · ')}</div>
    ${more && markup`<div class="quiet">${more}</div>`}</div>`;
  return markingStandIns(row, references);
}

/** Everyone by whose name History finds the proposal. */
function peopleOf({ configuration, tokens }: Visit, proposal: Proposal): Content {
  const { facts, details, votes, approval } = proposal;
  // An undo's one editor is the operator who asked for it, and the row names them already.
  const editors = facts.undoes === null ? (details?.review.editors ?? []) : [];
  const names = approval ? [] : [...new Set(votes.map(({ voter }) => voter.name))];
  const valid = validVoters(proposal, configuration, tokens);
  const hasLapsed = (name: string) => proposal.status === 'pending' && !hasVoted({ name }, valid);
  const shown = (name: string) => shownNameOf(name, proposal);
  const [voters, lapsed] = [names.filter((name) => !hasLapsed(name)), names.filter(hasLapsed)];
  const sentences = [
    ...(editors.length > 0 ? [`Edited by ${inWords(editors)}.`] : []),
    ...(voters.length > 0 ? [`${inWords(voters.map(shown))} voted for it.`] : []),
    ...lapsed.map((name) => `The vote of ${shown(name)} no longer counts.`),
    ...describeDeciders(proposal),
  ];
  return sentences.length > 0 && visible(sentences.join(' '));
}

/** The date is in UTC, as History's filter is. The browser would turn a `time` into its own zone. */
const dateOf = (timeMs: number) =>
  markup`<span class="date">${isoTime(timeMs).slice(0, 16).replace('T', ' ')} UTC</span>`;

export const historyRow = (visit: Visit, proposal: Proposal): Markup =>
  markup`<li>${describeRow(proposal, peopleOf(visit, proposal))}<div class="state">${briefCauseOf(proposal)}
    ${statusBadge(proposal)}</div><div class="when">${dateOf(proposal.proposedAtMs)} ${time(proposal.proposedAtMs, 'age')}</div></li>`;

export const untrustedNotice = ({ untrusted }: Pick<Listing<unknown>, 'untrusted'>): Content =>
  untrusted.length > 0 &&
  notice(
    'bad',
    `${counted(untrusted.length, 'proposal')} cannot be shown, because the log does not verify:`,
    joined(untrusted.map(code)),
  );

export const rows = (caption: Content, items: Content): Markup =>
  markup`<div class="card"><header><div>${caption}</div>${untrustedLabel('summaries quote agents and targets')}</header>
    <ul class="rows">${items}</ul></div>`;

export function pager(
  { path }: Visit,
  query: Readonly<Record<string, string | undefined>>,
  { next }: Listing<unknown>,
): Content {
  const link = (id: string, label: string, cursor?: string) =>
    markup`<a id="${id}" class="button" href="${withQuery(path, { ...query, cursor })}">${label}</a>`;
  if (!next && !query.cursor) return undefined;
  return markup`<nav class="pager" aria-label="Pages">${query.cursor && link('first-page', 'First page')}${next && link('next-page', 'Next page', next)}</nav>`;
}
