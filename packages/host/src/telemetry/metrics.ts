import { isFinal, STATUSES, type OperationEventType, type SignedEvent, type Status } from '@countersign/core';
import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { stageEndedBy, type Stage } from './stage.ts';

const DECISIONS: Partial<Record<OperationEventType, string>> = {
  ProposalAllowed: 'allow',
  ApprovalRequested: 'ask',
  ApprovalRequestedAgain: 'ask',
  ProposalDenied: 'deny',
  ProposalApproved: 'approve',
  ProposalRejected: 'reject',
};
const OVERLOAD_CODES = ['backlog_full', 'rate_limited', 'overloaded'];
const TIMED_STAGES: readonly Stage[] = ['policy', 'approval', 'queue', 'execute'];
/** From an automatic approval to a person who answers the next day. */
const BUCKETS_SECONDS = [0.005, 0.025, 0.1, 0.25, 1, 2.5, 10, 30, 60, 300, 900, 3600, 14_400, 86_400];

const isOutcome = (status: Status) => isFinal(status) || status === 'unknown';

function registerProcessMetrics(registers: Registry[]): void {
  new Counter({
    name: 'process_cpu_seconds_total',
    help: 'User and system CPU time.',
    registers,
    collect() {
      const { user, system } = process.cpuUsage();
      this.reset();
      this.inc((user + system) / 1e6);
    },
  });
  // The library's default set would also keep a timer firing a hundred times a second.
  const gauge = (name: string, help: string, read: () => number) =>
    new Gauge({
      name,
      help,
      registers,
      collect() {
        this.set(read());
      },
    });
  gauge('process_resident_memory_bytes', 'Resident memory.', () => process.memoryUsage.rss());
  gauge('nodejs_heap_size_used_bytes', 'The JavaScript heap in use.', () => process.memoryUsage().heapUsed);
  gauge('process_start_time_seconds', 'When the process started.', () => performance.timeOrigin / 1000);
}

/** Counts what this process did. Only one process appends an event, so the counts add up across processes. */
export class Metrics {
  readonly registry = new Registry();

  private readonly proposals = this.counter('proposals', 'Proposals recorded.', ['agent', 'action']);
  private readonly decisions = this.counter('decisions', 'Decisions by rules and by people.', [
    'decision',
    'agent',
    'action',
  ]);
  private readonly outcomes = this.counter('outcomes', 'Proposals that ended or became unknown.', [
    'status',
    'agent',
    'action',
  ]);
  private readonly stops = this.counter('stops_set', 'Stops set, by a person or automatically.', ['by']);
  private readonly refusals = this.counter('overload_refusals', 'Requests refused for load.', ['code']);
  private readonly waits = new Histogram({
    name: 'countersign_wait_seconds',
    help: 'How long a proposal waited for policy, for people, for an executor, and for its target.',
    labelNames: ['stage'],
    buckets: BUCKETS_SECONDS,
    registers: [this.registry],
  });

  constructor() {
    registerProcessMetrics([this.registry]);
    // Prometheus sees no increase in a series that first appears at 1.
    for (const decision of Object.values(DECISIONS)) this.decisions.inc({ decision }, 0);
    for (const status of STATUSES.filter(isOutcome)) this.outcomes.inc({ status }, 0);
    for (const by of ['person', 'automatic']) this.stops.inc({ by }, 0);
    for (const code of OVERLOAD_CODES) this.refusals.inc({ code }, 0);
    for (const stage of TIMED_STAGES) this.waits.zero({ stage });
    this.proposals.inc(0);
  }

  private counter(name: string, help: string, labelNames: readonly string[]): Counter {
    return new Counter({ name: `countersign_${name}_total`, help, labelNames, registers: [this.registry] });
  }

  countAppended(event: SignedEvent, state: unknown): void {
    if (event.type === 'StopSet') this.stops.inc({ by: event.data.by === null ? 'automatic' : 'person' });
    const ended = stageEndedBy(event, state);
    if (!ended) return;
    const { type, status, stage, proposal } = ended;
    // The facts hold configured names only. An action that the agent made up is null there.
    const { agent, action } = proposal.facts;
    const names = { agent, action: action ?? (proposal.facts.plan ? '(plan)' : '(unknown)') };
    const decision = DECISIONS[type];
    if (type === 'ProposalMade') this.proposals.inc(names);
    if (decision) this.decisions.inc({ decision, ...names });
    if (isOutcome(status)) this.outcomes.inc({ status, ...names });
    const isResend = stage === 'execute' && type === 'ExecutionStarted';
    // A proposal that is put off is still waiting, and is timed when that ends.
    if (TIMED_STAGES.includes(stage) && !isResend && type !== 'ExecutionDeferred')
      this.waits.observe({ stage }, (ended.toMs - ended.fromMs) / 1000);
  }

  countOverload(code: string): void {
    if (OVERLOAD_CODES.includes(code)) this.refusals.inc({ code });
  }
}
