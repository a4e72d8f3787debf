// Who let a proposal through and what ended it are two facts. A person may approve a write that a limit then refuses.
import { causeOf, type CauseKind } from './causes.ts';
import { isFinal, type Approver, type Proposal } from './proposal.ts';

/** Votes are public, so a customer is known there by the handoff and not by name. */
export const customerNameOf = (handoffId: string): string => `requester of ${handoffId}`;

export const isCustomerName = (name: string): boolean => name.startsWith(customerNameOf(''));

/** A recorded name as staff read it. A customer's own name is private, and goes when the proposal is erased. */
export function shownNameOf(name: string, { details }: Pick<Proposal, 'details'>): string {
  if (!isCustomerName(name)) return name;
  const customer = details?.review.agent.onBehalfOf;
  return customer ? `the customer ${customer}` : 'the customer';
}

/** Undefined unless the proposal was approved. Nothing that happens later changes the answer. */
export const approverOf = ({ approval }: Pick<Proposal, 'approval'>): Approver | undefined => approval?.by;

export const AUTHORISATION_KINDS = ['rule', 'votes', 'standing', 'plan'] as const;

/** Why a write may run, as its JSON says it. */
export interface AuthorisedBy {
  readonly kind: (typeof AUTHORISATION_KINDS)[number];
  readonly id?: string;
}

export function authorisedByOf(approver: Approver): AuthorisedBy {
  switch (approver.kind) {
    case 'policy':
      return { kind: 'rule' };
    case 'people':
      return { kind: 'votes' };
    case 'standing':
    case 'plan':
      return { kind: approver.kind, id: approver.id };
  }
}

/**
 * Who asked for an undo. An undo carries the name of the original write's agent, but it is this operator's. Undefined
 * for any other proposal.
 */
export const undoerOf = ({ facts, details }: Proposal): string | undefined =>
  facts.undoes === null
    ? undefined
    : (details?.review.editors[0] ?? (facts.undoneFor ? `the plan ${facts.undoneFor}` : 'an operator'));

export interface Ender {
  readonly kind: CauseKind;
  /** Of the person who rejected, withdrew or resolved it. */
  readonly name?: string;
}

/** Undefined while the proposal is open, and if it simply ran. */
export function enderOf(proposal: Proposal): Ender | undefined {
  const { status, facts, endedByName: name } = proposal;
  if (status === 'superseded') return { kind: 'revision' };
  if (status === 'cancelled' && name === facts.agent) return { kind: 'agent' };
  if (name !== undefined) return { kind: 'person', name };
  const kind = isFinal(status) && status !== 'executed' ? causeOf(proposal)?.kind : undefined;
  return kind && { kind };
}

/** Those who approved it, and then whoever rejected, withdrew or resolved it. */
export function namesOfDeciders({ approval, endedByName }: Proposal): string[] {
  const approvers = approval?.by.kind === 'people' ? approval.by.names : [];
  return [...new Set(endedByName === undefined ? approvers : [...approvers, endedByName])];
}

let listFormat: Intl.ListFormat | undefined;

/** As in "ann, bob and cy". The format is made on first use, since most processes never need it. */
export const inWords = (items: readonly string[]): string =>
  (listFormat ??= new Intl.ListFormat('en-GB')).format(items);

export function describeApprover(approver: Approver): string {
  if (approver.kind === 'people') return `Approved by ${inWords(approver.names)}.`;
  if (approver.kind === 'standing')
    return `Allowed by a standing approval of ${inWords(approver.names)}, without asking again.`;
  if (approver.kind === 'plan') {
    const how = approver.names.length > 0 ? `${inWords(approver.names)} approved` : 'policy allowed';
    return `A step of the plan ${approver.id}, which ${how}.`;
  }
  const { rules } = approver;
  return `Allowed by the ${rules.length === 1 ? 'rule' : 'rules'} ${inWords(rules)}, without asking anyone.`;
}

const ENDED_BY: Readonly<Record<Exclude<CauseKind, 'person'>, string>> = {
  agent: 'Withdrawn by its agent.',
  revision: 'Replaced by a newer proposal.',
  policy: 'Ended by policy.',
  check: 'Ended by a check.',
  authority: 'Ended for lack of authority.',
  limit: 'Ended by a limit.',
  stop: 'Ended by a stop.',
  hold: 'Ended because of another write.',
  drift: 'Ended by a change.',
  deadline: 'Ended by its deadline.',
  preview: 'Ended as a preview.',
  target: 'Ended by a failure at the target.',
  fault: 'Ended by a fault in Countersign or its set-up.',
  step: 'Ended because a step did not run.',
};

export function describeEnder({ kind, name = 'a person' }: Ender, status: string): string {
  if (kind === 'agent' && status !== 'cancelled') return 'Ended by its agent, which was to perform it.';
  if (kind !== 'person') return ENDED_BY[kind];
  if (status === 'rejected') return `Rejected by ${name}.`;
  if (status === 'cancelled' || status === 'partial') return `Withdrawn by ${name}.`;
  return `Resolved by ${name}, who recorded that it ${status === 'executed' ? 'took effect' : 'had no effect'}.`;
}

/** Both facts as sentences, in the order in which they came about. */
export function describeDeciders(proposal: Proposal): string[] {
  const [approver, ender] = [approverOf(proposal), enderOf(proposal)];
  const shown = (name: string) => shownNameOf(name, proposal);
  const named =
    approver && 'names' in approver ? { ...approver, names: approver.names.map(shown) } : approver;
  return [
    ...(named ? [describeApprover(named)] : []),
    ...(ender ? [describeEnder({ ...ender, name: ender.name && shown(ender.name) }, proposal.status)] : []),
  ];
}
