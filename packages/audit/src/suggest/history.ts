// What people made of each proposal. It waits on disk, because an undo may come any time later.
import { isEditOf, isOperationEventType, plannedStepsOf, TRANSITIONS } from '@countersign/core';
import type { OperationEvent, ProposalDetails, ProposalFacts, Status } from '@countersign/core';
import { detailsOf, factsOf } from '../filter.ts';
import { recordedOf } from '../recorded.ts';
import { ScratchMap } from '../scratch.ts';
import type { Entry } from '../source.ts';

export type Objection = 'rejected' | 'edited' | 'withdrawn' | 'undone';

export interface PastProposal {
  readonly facts: ProposalFacts;
  /** The place of its first event in the log. */
  readonly number: number;
  readonly timeMs: number;
  readonly status: Status;
  readonly isEdit: boolean;
  /** The roles of each member of staff who voted for it. */
  readonly voters: Readonly<Record<string, readonly string[]>>;
  readonly askedRequester?: boolean;
  /** Its votes would have been needed whatever the rules said. */
  readonly askedForLimit?: boolean;
  /** A plan or a standing approval let it through, so nobody voted on it by itself. */
  readonly wasSpared?: boolean;
  readonly objection?: Objection;
}

/** A proposal, or one step of a plan. `details` is missing once erased. */
export interface PastCall extends PastProposal {
  readonly details: ProposalDetails | undefined;
}

function changesFrom(past: PastProposal, { type, data }: OperationEvent): Partial<PastProposal> {
  if (type === 'ProposalAllowed') return { wasSpared: (data.standing ?? data.plan) !== undefined };
  if (type === 'ApprovalRequested' || type === 'ApprovalRequestedAgain')
    return {
      askedRequester: data.requirements.some(({ byRequester }) => byRequester),
      askedForLimit: data.requirements.some(({ limit }) => limit),
    };
  if (type === 'VoteCast' && data.voter.handoffId === null)
    return { voters: { ...past.voters, [data.voter.name]: data.voter.roles } };
  if (type === 'ProposalRejected') return { objection: 'rejected' };
  const isByPerson = type === 'ProposalCancelled' && data.by.some((name) => name !== past.facts.agent);
  return isByPerson ? { objection: 'withdrawn' } : {};
}

export class History {
  private readonly proposals = new ScratchMap<PastProposal>();
  /** Apart, since they are large and never change. */
  private readonly details = new ScratchMap<ProposalDetails>();

  add(entry: Entry): void {
    const { type } = entry.event;
    if (type === 'ProposalMade') this.addMade(entry);
    if (type === 'ProposalMade' || !isOperationEventType(type)) return;
    const id = factsOf(entry).proposalId;
    const past = this.proposals.get(id);
    if (!past) return;
    const status = TRANSITIONS[type].to;
    // Most of a log is reads that nobody was asked about, and they cannot be undone.
    const isOfNoUse =
      past.status === 'proposed' &&
      (status === 'denied' || (status === 'approved' && past.facts.effect === 'read'));
    if (isOfNoUse) for (const map of [this.proposals, this.details]) map.delete(id);
    else
      this.proposals.set(
        id,
        Object.assign(past, changesFrom(past, recordedOf<OperationEvent>(entry)), { status }),
      );
  }

  private addMade(entry: Entry): void {
    const [facts, details] = [factsOf(entry), detailsOf(entry)];
    const { proposalId: id, revises, undoes, undoneFor } = facts;
    const revised = this.proposals.get(revises ?? '');
    const isEdit = revised !== undefined && isEditOf(revised, { facts }, revised.isEdit);
    if (isEdit) this.object(revises, 'edited');
    // Asking for an undo is enough, whatever came of it. A failed plan asks for its undos by itself.
    if (undoneFor === undefined) this.object(undoes, 'undone');
    const { number, event } = entry;
    this.proposals.set(id, { facts, number, timeMs: event.timeMs, status: 'proposed', isEdit, voters: {} });
    if (details) this.details.set(id, details);
  }

  private object(id: string | null, objection: Objection): void {
    const past = this.proposals.get(id ?? '');
    if (past) this.proposals.set(past.facts.proposalId, { ...past, objection });
  }

  /** Oldest first. */
  *entries(): Generator<PastProposal> {
    for (const [, past] of this.proposals.entries()) yield past;
  }

  /** A person who objects to a plan may have meant any of its steps. */
  callsOf(past: PastProposal): PastCall[] {
    const { facts } = past;
    const details = this.details.get(facts.proposalId);
    if (!facts.plan) return [{ details, ...past }];
    const steps = plannedStepsOf({ details });
    return facts.plan.actions.map((action, index) => {
      const step = steps[index];
      return {
        ...past,
        facts: { ...facts, action, plan: undefined },
        details: details && step && { ...details, action: step.action, review: step.review },
      };
    });
  }

  close(): void {
    this.proposals.close();
    this.details.close();
  }
}
