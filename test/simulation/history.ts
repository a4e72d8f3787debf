// What happened in a run, as seen from outside the services. Nothing here comes from production code.
import { kernel } from './kernel.ts';
import { tokenIdOf } from './keys.ts';
import { WRITES } from './rules.ts';

/** For each event: the status that it leaves, if it is about a proposal, and who may sign it. */
export const EVENTS = {
  ProposalMade: { status: 'proposed', signers: ['proposer'] },
  ProposalSuperseded: { status: 'superseded', signers: ['proposer'] },
  ProposalCancelled: { status: 'cancelled', signers: ['proposer'] },
  ProposalAllowed: { status: 'approved', signers: ['policy'] },
  ApprovalRequested: { status: 'pending', signers: ['policy'] },
  ApprovalRequestedAgain: { status: 'pending', signers: ['executor'] },
  VoteCast: { status: 'pending', signers: ['approval'] },
  ProposalApproved: { status: 'approved', signers: ['approval'] },
  ProposalRejected: { status: 'rejected', signers: ['approval'] },
  ProposalDenied: { status: 'denied', signers: ['proposer', 'policy', 'executor'] },
  ProposalExpired: { status: 'expired', signers: ['policy', 'approval', 'executor'] },
  ProposalWentStale: { status: 'stale', signers: ['policy', 'approval', 'executor'] },
  ProposalStopped: { status: 'stopped', signers: ['executor'] },
  ExecutionStarted: { status: 'executing', signers: ['executor'] },
  ExecutionDeferred: { status: 'approved', signers: ['executor'] },
  ExecutionSucceeded: { status: 'executed', signers: ['executor'] },
  ExecutionFailed: { status: 'failed', signers: ['executor'] },
  OutcomeBecameUnknown: { status: 'unknown', signers: ['executor'] },
  EffectConfirmed: { status: 'executed', signers: ['approval'] },
  EffectRuledOut: { status: 'failed', signers: ['approval'] },
  PlanStarted: { status: 'running', signers: ['executor'] },
  PlanCompleted: { status: 'executed', signers: ['proposer'] },
  PlanEndedPartway: { status: 'partial', signers: ['proposer'] },
  PlanFailed: { status: 'failed', signers: ['proposer'] },
  PlanStepBegan: { signers: ['proposer'] },
  PlanHalted: { signers: ['proposer'] },
  PlanWithdrawn: { signers: ['proposer'] },
  PlanUndoSkipped: { signers: ['proposer'] },
  StartRequested: { signers: ['proposer'] },
  StartRequestEnded: { signers: ['proposer', 'executor'] },
  StartGranted: { signers: ['executor'] },
  OutcomeReported: { signers: ['proposer'] },
  StandingListed: { signers: ['approval'] },
  StandingEnded: { signers: ['approval'] },
  StandingUsed: { signers: ['executor'] },
  LimitReserved: { signers: ['executor'] },
  StopSet: { signers: ['approval', 'proposer', 'executor'] },
  StopLifted: { signers: ['approval'] },
  TargetTaken: { signers: ['executor'] },
  OperationAssigned: { signers: ['proposer'] },
  HandoffMinted: { signers: ['proposer'] },
  ConfigurationActivated: { signers: ['admin'] },
  TokenIssued: { signers: ['admin'] },
  TokensRevoked: { signers: ['admin'] },
  KeysWithdrawn: { signers: ['admin'] },
  KeysRetired: { signers: ['admin'] },
};

export const FORGER = { name: 'forger' };

export const isOpen = (status) =>
  ['proposed', 'pending', 'approved', 'running', 'executing', 'unknown'].includes(status);

export const eventsOf = ({ events }, ...types) => events.filter(({ type }) => types.includes(type));

/** What an operator means by undoing a write: to put back the value that it was shown to replace. */
function undoOf({ id, intent, shown }) {
  const { agent, item, spelling, size, tag, task } = intent;
  return {
    agent,
    action: WRITES[intent.action].undoneBy,
    item,
    spelling,
    size,
    tag: `undo-${tag}`,
    value: shown,
    task: task && { onBehalfOf: task.onBehalfOf, items: task.items },
    tokenIds: [tokenIdOf('opal')],
    editors: ['opal'],
    isOperators: true,
    operation: `undo ${id}`,
    proposals: [],
  };
}

/** A plan's undo is its agent's own wish. */
function undoByPlanOf(original) {
  const { tokenIds, task, who } = original.intent;
  return {
    ...undoOf(original),
    tokenIds,
    task,
    who,
    editors: [],
    isOperators: false,
    undoesFor: original.intent.plan,
  };
}

export class History {
  /** The log without its forged and void events, each event with its writer and the step at which it was written. */
  events = [];
  proposals = new Map();
  /** A plan sends nothing itself, so it is kept apart from the proposals, which hold its steps. */
  plans = new Map();
  stops = new Map();
  forgedStreams = new Set();
  retiredKeyIds = new Set();
  /** Those that were appended with a retired key. No other checker sees them, so acting on one is a violation. */
  voidEvents = [];
  /** What clients asked for, by tag. */
  intents = new Map();
  /** By key. */
  planIntents = new Map();
  /** Every request of a client, with its answer if it got one. */
  calls = [];

  /** Returns the proposal or plan that the event is about, if any. */
  add({ event, payload }, host) {
    const { type, data, stream, timeMs, keyId } = event;
    const followsForgery = this.forgedStreams.has(stream);
    if (this.retiredKeyIds.has(keyId) || this.retiredKeyIds.has(data.dependsOnKey)) {
      if (host !== FORGER)
        kernel.note('void: appended by a process that was held up', `${host.name} ${type}`);
      return void this.voidEvents.push({ type, event, host, atMs: kernel.nowMs });
    }
    if (host === FORGER) return void this.forgedStreams.add(stream);
    if (EVENTS[type]?.status && type !== 'ProposalMade' && !this.find(data.proposalId))
      return void kernel.violate('keys', `${type} builds on ${data.proposalId}, whose making is void.`);
    const seen = { type, data, timeMs, event, payload, host, followsForgery };
    this.events.push(Object.assign(seen, { step: kernel.step, atMs: kernel.nowMs }));
    kernel.note(type, kernel.trace && `${host.name} ${data.proposalId ?? JSON.stringify(data)}`);
    if (data.cause) kernel.note(`${type}: ${data.cause}`);
    if (data.code) kernel.note(`code: ${data.code}`);

    if (type === 'StopSet') {
      const scope = { ...data.scope, ...(data.hasTarget && { target: payload.value.target }) };
      this.stops.set(data.stopId, { ...data, scope, setStep: seen.step, liftedStep: Infinity });
    }
    if (type === 'StopLifted') this.stops.get(data.stopId).liftedStep = seen.step;
    if (type === 'KeysRetired') for (const id of data.keyIds) this.retiredKeyIds.add(id);
    if (type === 'ProposalMade') this[data.plan ? 'addPlan' : 'addProposal'](seen);
    const status = EVENTS[type]?.status;
    if (!status) return undefined;
    const proposal = this.find(data.proposalId);
    proposal.events.push(Object.assign(seen, { status, proposal }));
    proposal.status = status;
    return proposal;
  }

  find(id) {
    return this.proposals.get(id) ?? this.plans.get(id);
  }

  everyProposalAndPlan() {
    return [...this.proposals.values(), ...this.plans.values()];
  }

  notePublished({ id }) {
    for (const seen of this.voidEvents) seen.isPublished ||= seen.event.id === id;
  }

  addPlan({ data: { proposalId: id, digest }, payload, event: { stream } }) {
    const { nonce, review, key } = payload.value;
    const intent = this.planIntents.get(key);
    if (intent.proposal) kernel.violate('plans', `Repeating ${key} made a second plan.`);
    intent.proposal = { id, stream, digest, nonce, review, intent, events: [] };
    this.plans.set(id, intent.proposal);
    kernel.trace?.(
      `${''.padStart(11)}${id} is ${key}: ${intent.steps.map(({ tag }) => tag)}, or ${intent.onFailure}`,
    );
  }

  addProposal({ data: { proposalId: id, digest, undoes, undoneFor }, payload, event: { stream } }) {
    const { nonce, review } = payload.value;
    const original = this.proposals.get(undoes);
    const undo =
      original && (undoneFor ? undoByPlanOf(original) : (original.undoIntent ??= undoOf(original)));
    const intent = undo ?? this.intents.get(review.args.tag);
    const shown = review.observed?.item?.value;
    const made = { id, stream, digest, nonce, review, shown, intent, original, events: [] };
    this.proposals.set(id, made);
    intent.proposals.push(made);
    kernel.trace?.(
      `${''.padStart(11)}${id} is ${intent.action} ${intent.tag} on ${intent.spelling}, showing ${shown}`,
    );
  }

  /** Repeats on purpose share a tag, so a write belongs to the one that its sender started last. */
  proposalBehind(host, tag) {
    const tagged = this.events.filter(({ proposal }) => proposal?.intent.tag === tag);
    const start = tagged.findLast((event) => event.type === 'ExecutionStarted' && event.host === host);
    return (start ?? tagged.at(-1)).proposal;
  }

  /** No reader accepts such a stream. */
  isHalted(stream) {
    return this.forgedStreams.has(stream);
  }

  activeStops() {
    return [...this.stops.values()].filter(({ liftedStep }) => liftedStep === Infinity);
  }

  /** The activations that were in force at any time between two steps. */
  activationsBetween(fromStep, toStep) {
    const earlier = eventsOf(this, 'ConfigurationActivated').filter(({ step }) => step < toStep);
    return earlier.slice(
      Math.max(
        0,
        earlier.findLastIndex(({ step }) => step < fromStep),
      ),
    );
  }
}
