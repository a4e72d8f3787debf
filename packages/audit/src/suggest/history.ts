// What people made of each proposal. It waits on disk, because an undo may come any time later.
import { readsEarlier, type Configuration } from '@countersign/config';
import {
  isEditOf,
  isOperationEventType,
  plannedStepsOf,
  recordOfMoment,
  TRANSITIONS,
} from '@countersign/core';
import type {
  Explanation,
  Moment,
  OperationEvent,
  ProposalDetails,
  ProposalFacts,
  RecordedMoment,
  Status,
} from '@countersign/core';
import { detailsOf, factsOf } from '../filter.ts';
import { recordedOf } from '../recorded.ts';
import { ScratchMap } from '../scratch.ts';
import { SimulatedPast } from '../simulated-past.ts';
import type { Entry } from '../source.ts';

export type Objection = 'rejected' | 'edited' | 'withdrawn' | 'undone';

export interface PastProposal {
  readonly facts: ProposalFacts;
  /** The place of its first event in the log. */
  readonly number: number;
  readonly timeMs: number;
  /** It names the task's earlier writes, if a rule reads those. */
  readonly recorded: RecordedMoment;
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
  readonly moment: Moment;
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
  /** Missing unless a rule or a check reads `earlier`. */
  private readonly tasks: SimulatedPast | undefined;

  constructor(configuration: Configuration) {
    this.tasks = readsEarlier(configuration) ? new SimulatedPast(configuration, true) : undefined;
  }

  add(entry: Entry): void {
    const { type } = entry.event;
    if (type === 'ProposalMade') this.addMade(entry);
    if (type === 'ProposalMade' || !isOperationEventType(type)) return;
    const id = factsOf(entry).proposalId;
    const past = this.proposals.get(id);
    if (!past) return;
    const status = TRANSITIONS[type].to;
    const { timeMs } = entry.event;
    if (type === 'ExecutionStarted' && entry.event.data.attempt === 1)
      this.tasks?.start({ facts: past.facts, details: this.details.get(id), shares: [], timeMs });
    this.tasks?.follow(id, status, timeMs, (entry.payload?.value as Explanation | undefined)?.result);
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
    const [{ number }, { timeMs }] = [entry, entry.event];
    const recorded = recordOfMoment({
      nowMs: timeMs,
      earlier: this.tasks?.earlierOf(facts, undefined, false),
    });
    this.proposals.set(id, { facts, number, timeMs, recorded, status: 'proposed', isEdit, voters: {} });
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
    // Without the task's writes, a call that needs them cannot be judged. That includes a step, which follows other steps.
    const earlier = facts.plan ? undefined : this.tasks?.earlierOf(facts, past.recorded, false);
    const moment = { nowMs: past.timeMs, earlier: earlier?.ok ? earlier : undefined };
    if (!facts.plan) return [{ details, moment, ...past }];
    const steps = plannedStepsOf({ details });
    return facts.plan.actions.map((action, index) => {
      const step = steps[index];
      return {
        moment,
        ...past,
        facts: { ...facts, action, plan: undefined },
        details: details && step && { ...details, action: step.action, review: step.review },
      };
    });
  }

  close(): void {
    this.proposals.close();
    this.details.close();
    this.tasks?.close();
  }
}
