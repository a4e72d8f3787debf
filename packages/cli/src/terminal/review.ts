import {
  AGENT_PERFORMS,
  compareChanges,
  compareFiles,
  compareValues,
  describeApprover,
  describeEnder,
  describeAsker,
  describeRequirement,
  filesIn,
  lacksContent,
  MAY_MOVE,
  plainWordsFor,
  UNRECORDED_CONTENT,
  visibleJson,
  type Change,
  type Ender,
} from '@countersign/core';
import type { ProposalView } from '@countersign/http';
import { describeComparison, describeFiles } from './diff.ts';
import { visible } from './text.ts';

/** A plan and each of its steps have some of a proposal's fields. */
type Fields = Partial<ProposalView>;
type Standing = Fields & Pick<ProposalView, 'status'>;

const LABEL_WIDTH = 14;

export const field = (label: string, text: string | null | undefined): string[] =>
  text ? [`${label.padEnd(LABEL_WIDTH)}${visible(text)}`] : [];

/**
 * Puts a bar before every line of untrusted text, so that none of it can pass for one of our own fields. The lines are
 * joined, since there may be more of them than a call takes arguments.
 */
const barred = (title: string, origin: string, lines: readonly string[]) => [
  '',
  `${title} (untrusted: ${origin})`,
  lines.map((line) => `  │ ${line}`).join('\n'),
];

export function untrusted(title: string, origin: string, value: unknown): string[] {
  const isEmpty = value === undefined || value === null || ['{}', '[]'].includes(JSON.stringify(value));
  if (isEmpty) return [];
  return barred(
    title,
    origin,
    (typeof value === 'string' ? value : visibleJson(value)).split('\n').map(visible),
  );
}

/** A change between longer values is hard to find without a diff. */
const MAX_BRIEF_LENGTH = 80;

export function changed(title: string, origin: string, changes: readonly Change[] = []): string[] {
  if (changes.length === 0) return [];
  const side = (value: unknown) => (value === undefined ? '(not there)' : visibleJson(value, 0));
  const isBrief = ({ before, after }: Change) =>
    Math.min(side(before).length, side(after).length) <= MAX_BRIEF_LENGTH;
  const lines = [
    ...changes
      .filter(isBrief)
      .map(({ path, before, after }) => visible(`${path}: ${side(before)} -> ${side(after)}`)),
    ...describeComparison(compareChanges(changes.filter((change) => !isBrief(change)))),
  ];
  return barred(title, origin, lines);
}

/** It comes last in a review, since the end is what a terminal leaves in view. */
export function whatChanges({ diff, observed }: Pick<ProposalView, 'diff' | 'observed'>): string[] {
  if (!diff) return [];
  const files = filesIn(diff);
  const lines = files
    ? describeFiles(compareFiles(files))
    : describeComparison(compareValues(diff.before, diff.after));
  return [
    ...barred('What changes', 'from the target and the agent', lines),
    ...field('Warning', lacksContent({ diff, observed }) ? UNRECORDED_CONTENT : undefined),
  ];
}

function describeEffect({ effect, recovery }: Fields): string | undefined {
  if (effect === 'read') return 'read: it changes nothing';
  if (!effect || !recovery) return effect ?? undefined;
  if (recovery.undoAction) return `reversible, by ${recovery.undoAction}`;
  return effect === 'reversible' ? 'IRREVERSIBLE in this case' : 'IRREVERSIBLE';
}

function describeBinding({ effect, conditional, observed = {}, performedBy }: Fields): string | undefined {
  if (effect === 'read' || conditional === undefined) return undefined;
  if (performedBy === 'agent')
    return Object.keys(observed).length === 0
      ? undefined
      : 'checked again when the agent starts; nothing notices a change after that';
  if (conditional) return 'checked again before the write, and by the target as it writes';
  if (Object.keys(observed).length === 0) return 'no state is observed; only the request is checked again';
  return 'checked again just before the write; the target will not notice a change after that';
}

export const statusOf = ({ status, code }: Standing): string =>
  code && code !== status ? `${status} (${code})` : status;

/** An agent reads its message, with the advice in it. Staff, whose views alone have `votes`, read plain words. */
export function describeCause(view: Standing): string[] {
  if (view.votes === undefined)
    return untrusted('Message', 'may quote the agent or the target', view.message);
  const { status, code, message, detail, drift } = view.successor ?? view;
  const words = plainWordsFor({
    status,
    code,
    facts: { plan: view.stepActions },
    explanation: { message, detail, drift },
  });
  return [
    ...field('Why', words?.sentence),
    ...untrusted('Particulars', 'may quote the agent or the target', words?.particulars),
    ...untrusted('Detail', 'may quote the target', words?.detail),
  ];
}

function describeDeciders(view: Standing): string[] {
  const { status, approvedBy: names, allowedBy: rules, endedBy, standingGivenBy, authorisedBy } = view;
  const id = authorisedBy?.id ?? '';
  const standing = standingGivenBy && describeApprover({ kind: 'standing', id, names: standingGivenBy });
  const approver = names
    ? ({ kind: 'people', names } as const)
    : rules && ({ kind: 'policy', rules } as const);
  return [
    ...field('Approval', standing ? `${standing} It is ${id}.` : approver && describeApprover(approver)),
    ...field('Ending', endedBy && describeEnder(endedBy as Ender, status)),
  ];
}

const describePerformer = ({ performedBy }: Fields): string[] =>
  performedBy === 'agent'
    ? [
        ...field('Performed by', 'the agent itself'),
        ...field('Caution', AGENT_PERFORMS.limits),
        ...field('Stronger', AGENT_PERFORMS.remedy),
      ]
    : [];

/** What came of a proposal. */
export function describeOutcome(view: ProposalView): string[] {
  return [
    ...field('Proposal', `${view.id}${view.replayed ? ' (replayed)' : ''}`),
    ...field('Status', statusOf(view)),
    ...field('Expires', view.status === 'pending' ? view.expiresAt : undefined),
    ...field('Replaced by', view.successor && `${view.successor.id}, ${statusOf(view.successor)}`),
    ...field('Reference', view.reference),
    ...field('Erased', view.erased),
    ...describeCause(view),
    ...changed('What moved', 'from the target', view.drift),
    ...changed('What was edited', 'from the editor', view.changes),
    ...untrusted('Warnings', 'may quote the target', view.warnings?.join('\n')),
    ...untrusted('Notices', 'may quote the target', view.notices?.join('\n')),
    ...untrusted('Result', view.performedBy === 'agent' ? 'from the agent' : 'from the target', view.result),
  ];
}

/** Everything that a person needs in order to decide. Nothing is cut short. */
export function describeRequest(view: Standing): string[] {
  const { owner, onBehalfOf, context = {}, requirements = [], votes = [], recovery, version = null } = view;
  const agent = [view.agent, owner && `owned by ${owner}`, onBehalfOf && `acting for ${onBehalfOf}`];
  return [
    ...field('Action', view.action),
    ...(view.targets ?? []).flatMap((target) => field('Target', target)),
    ...field('Environment', view.environment && `${view.environment}, through ${view.connection ?? ''}`),
    ...field('Version', version === null ? undefined : visibleJson(version, 0)),
    ...field('Effect', describeEffect(view)),
    ...describePerformer(view),
    ...field('State', describeBinding(view)),
    ...field('May move', view.mayMove && `${view.mayMove.join(', ')}. ${MAY_MOVE}`),
    ...field('Agent', agent.filter(Boolean).join(', ')),
    ...field('Context', Object.keys(context).length > 0 ? visibleJson(context, 0) : undefined),
    ...field('Part of', view.step && `the plan ${view.step.planId}, as step ${view.step.index + 1}`),
    ...field('Revises', view.revises),
    ...field('Undoes', view.undoes),
    ...field(view.undoes ? 'Asked for by' : 'Shaped by', view.editors?.join(', ')),
    ...requirements.flatMap((needed) =>
      field('Needs', `${describeRequirement(needed)} (${describeAsker(needed)})`),
    ),
    ...votes.flatMap(({ by, at, comment }) =>
      field('Vote', `${by} at ${at}${comment ? `: ${comment}` : ''}`),
    ),
    ...describeDeciders(view),
    ...field('Recovery', recovery?.instructions?.trim().replaceAll('\n', ' ')),
    ...field('Recovery by', recovery?.owner),
    ...field('Digest', view.digest),
    ...untrusted('Summary', 'quotes the agent and the target', view.summary),
    ...untrusted('Arguments', 'from the agent', view.args),
    ...untrusted('Source', "the agent's claim", view.source),
    ...untrusted('Observed state', 'from the target', view.observed),
    ...untrusted('State at the write', 'from the target', view.observedAtWrite),
    ...untrusted('Before', 'from the target', view.diff?.before),
    ...untrusted('After', 'from the agent', view.diff?.after),
    ...untrusted(
      'Exact request',
      "holds the agent's values",
      view.performedBy === 'agent' ? undefined : view.request,
    ),
    ...whatChanges(view),
  ];
}

export const describeReview = (view: ProposalView): string[] => [
  ...describeRequest(view),
  '',
  ...describeOutcome(view),
];
