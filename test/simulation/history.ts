// What happened in a run, as seen from outside the services. Nothing here comes from production code.
import { kernel } from './kernel.ts';

/** For each event: the status that it leaves, if it is about a proposal, and who may sign it. */
export const EVENTS = {
  ProposalMade: { status: 'proposed', signers: ['proposer'] },
  ProposalSuperseded: { status: 'superseded', signers: ['proposer'] },
  ProposalCancelled: { status: 'cancelled', signers: ['proposer'] },
  ProposalAllowed: { status: 'approved', signers: ['policy'] },
  ApprovalRequested: { status: 'pending', signers: ['policy'] },
  VoteCast: { status: 'pending', signers: ['approval'] },
  ProposalApproved: { status: 'approved', signers: ['approval'] },
  ProposalRejected: { status: 'rejected', signers: ['approval'] },
  ProposalDenied: { status: 'denied', signers: ['proposer', 'policy', 'executor'] },
  ProposalExpired: { status: 'expired', signers: ['policy', 'approval', 'executor'] },
  ProposalWentStale: { status: 'stale', signers: ['executor'] },
  ProposalStopped: { status: 'stopped', signers: ['executor'] },
  ExecutionStarted: { status: 'executing', signers: ['executor'] },
  ExecutionSucceeded: { status: 'executed', signers: ['executor'] },
  ExecutionFailed: { status: 'failed', signers: ['executor'] },
  OutcomeBecameUnknown: { status: 'unknown', signers: ['executor'] },
  EffectConfirmed: { status: 'executed', signers: ['approval'] },
  EffectRuledOut: { status: 'failed', signers: ['approval'] },
  StopSet: { signers: ['approval', 'proposer', 'executor'] },
  StopLifted: { signers: ['approval'] },
  TargetTaken: { signers: ['executor'] },
  ConfigurationActivated: { signers: ['admin'] },
  TokensRevoked: { signers: ['admin'] },
};

export const FORGER = { name: 'forger' };

export const isOpen = (status) =>
  ['proposed', 'pending', 'approved', 'executing', 'unknown'].includes(status);

export const eventsOf = ({ events }, ...types) => events.filter(({ type }) => types.includes(type));

export class History {
  /** The log without its forgeries, each event with its writer and the step at which it was written. */
  events = [];
  proposals = new Map();
  stops = new Map();
  forgedStreams = new Set();
  /** What clients asked for, by tag. */
  intents = new Map();
  /** Every request of a client, with its answer if it got one. */
  calls = [];

  /** Returns the proposal that the event is about, if any. */
  add({ event, payload }, host) {
    if (host === FORGER) return void this.forgedStreams.add(event.stream);
    const { type, data, stream, timeMs } = event;
    const followsForgery = this.forgedStreams.has(stream);
    const seen = { type, data, timeMs, event, payload, host, followsForgery };
    this.events.push(Object.assign(seen, { step: kernel.step, atMs: kernel.nowMs }));
    kernel.note(type, kernel.trace && `${host.name} ${data.proposalId ?? JSON.stringify(data)}`);
    if (data.code) kernel.note(`code: ${data.code}`);

    if (type === 'StopSet')
      this.stops.set(data.stopId, { ...data, setStep: seen.step, liftedStep: Infinity });
    if (type === 'StopLifted') this.stops.get(data.stopId).liftedStep = seen.step;
    if (type === 'ProposalMade') {
      const { nonce, review } = payload.value;
      const intent = this.intents.get(review.args.tag);
      const made = { id: data.proposalId, stream, digest: data.digest, nonce, review, intent, events: [] };
      this.proposals.set(made.id, made);
      intent.proposals.push(made);
    }
    const status = EVENTS[type]?.status;
    if (!status) return undefined;
    const proposal = this.proposals.get(data.proposalId);
    proposal.events.push(Object.assign(seen, { status }));
    proposal.status = status;
    return proposal;
  }

  activeStops() {
    return [...this.stops.values()].filter(({ liftedStep }) => liftedStep === Infinity);
  }
}
