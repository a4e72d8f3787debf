import { isFinal, isStarted, operationIdOfStream, operationStream } from '@countersign/core';
import type { Effect, Operation, Proposal, SignedEvent } from '@countersign/core';
import type { Folded } from '@countersign/log';
import { FairQueue, Shares, type Claim, type Need } from '@countersign/process';
import type { ServiceContext } from '@countersign/service';
import { LRUCache } from 'lru-cache';
import { backlogName, flowOf } from './flows.ts';
import { Pacer } from './pacer.ts';

/** For reads, and again for writes. */
const RUNNING_STEPS = 512;
/** Bytes of events. A step holds a few times as much, since it builds its request again and hashes it. */
const RUNNING_BYTES = 8 * 1024 * 1024;
/** A smaller operation is bounded well enough by the number of steps, and never waits behind large ones. */
const SMALL_BYTES = 16 * 1024;
/** An operation's size is not known until it is loaded, so few are loaded at once. */
const RUNNING_LOADS = 8;
const MAX_NOTED_OPERATIONS = 20_000;

/** What a proposal's step needs besides a place and memory, such as one of its connection's sockets. */
export type FurtherNeeds = (proposal: Proposal) => readonly Need[];

type Step = () => Promise<void>;

interface Request {
  readonly operationId: string;
  readonly revision: number | undefined;
  readonly step: Step;
  readonly resolve: (ended: Promise<void>) => void;
  readonly reject: (error: unknown) => void;
}

/** All that is kept of an operation while its step waits. */
interface StepClaim extends Claim {
  readonly agent: string;
  readonly expiresAtMs: number | undefined;
}

interface Waiting extends Request {
  readonly expiresAtMs: number | undefined;
  readonly withdraw: () => void;
}

/** Whether a state includes the event with this revision. */
export const reaches = <State>(folded: Folded<State> | undefined, revision = 0): folded is Folded<State> =>
  (folded?.end?.revision ?? -1) >= revision;

/** Decides when each step runs, so that no flow takes all of a service's places, memory or time. */
export class Scheduler {
  private readonly queue = new FairQueue();
  private readonly pacer = new Pacer();
  private readonly reads = new Shares(RUNNING_STEPS);
  private readonly writes = new Shares(RUNNING_STEPS);
  private readonly bytes = new Shares(RUNNING_BYTES);
  private readonly loads = new Shares(RUNNING_LOADS);
  /** A cache with `max` would allocate all its places at once. */
  private readonly backlogNames = new LRUCache<string, string>({
    maxSize: MAX_NOTED_OPERATIONS,
    sizeCalculation: () => 1,
  });
  private readonly waiting = new Map<string, Waiting>();
  private readonly lingering = new Map<string, Promise<unknown>>();
  private isStopped = false;

  constructor(
    private readonly context: Pick<ServiceContext, 'reader' | 'watcher'>,
    private readonly furtherNeeds: FurtherNeeds = () => [],
  ) {}

  /** Learns whose an operation is before it is loaded. A forged event could only give its load another's turn. */
  note({ type, stream, data }: SignedEvent): void {
    const operationId = type === 'ProposalMade' && operationIdOfStream(stream);
    if (operationId && typeof data.agent === 'string' && !this.remembered(operationId))
      this.backlogNames.set(operationId, backlogName(data.agent, data.effect as Effect | null));
  }

  /** Whose reads or writes this operation is among, as far as can be told without asking the store. */
  backlogOf(operationId: string): string {
    const facts = this.remembered(operationId)?.state.at(-1)?.facts;
    return facts ? backlogName(facts.agent, facts.effect) : (this.backlogNames.get(operationId) ?? 'unknown');
  }

  /**
   * Runs a step in its turn. `revision` is that of the event that asks for it, if one does. Unless the reader remembers
   * the operation that far, it is loaded first, to learn its flow and its size.
   */
  run(operationId: string, revision: number | undefined, step: Step): Promise<void> {
    const known = this.remembered(operationId);
    const claim = reaches(known, revision) ? this.claimOf(known) : undefined;
    return new Promise((resolve, reject) => {
      const request = { operationId, revision, step, resolve, reject };
      if (claim) this.enqueue(request, claim);
      else this.load(request);
    });
  }

  /** Called by a step that leaves something behind, such as an open request. It keeps its place until that ends. */
  keepPlace(operationId: string, until: Promise<unknown>): void {
    this.lingering.set(operationId, until);
  }

  /** The operations whose steps wait for a place, each with the deadline of its proposal. */
  waitingSteps(): Pick<Waiting, 'operationId' | 'expiresAtMs'>[] {
    return [...this.waiting.values()];
  }

  /** Schedules a waiting step afresh. If its proposal has ended it needs no place, and so frees its lane. */
  reconsider(operationId: string): void {
    const waiting = this.waiting.get(operationId);
    if (!waiting) return;
    this.waiting.delete(operationId);
    waiting.withdraw();
    this.load(waiting);
  }

  /** Steps that have not started never will. */
  stop(): void {
    this.isStopped = true;
  }

  private remembered(operationId: string): Folded<Operation> | undefined {
    return this.context.reader.remembered(operationStream(operationId));
  }

  private claimOf({ state, size }: Folded<Operation>): StepClaim {
    const proposal = state.at(-1);
    const bytes: Need[] = size > SMALL_BYTES ? [[this.bytes, size]] : [];
    const agent = proposal?.facts.agent ?? '';
    if (!proposal || isFinal(proposal.status))
      return { agent, flow: `ended work of ${agent}`, needs: bytes, expiresAtMs: undefined };
    const { facts, status, expiresAtMs } = proposal;
    const places = facts.effect === 'read' ? this.reads : this.writes;
    // Finding out what became of a write must not wait for the places that unanswered writes hold.
    const hasStarted = isStarted(status);
    return {
      agent,
      flow: hasStarted ? `started ${flowOf(facts)}` : flowOf(facts),
      needs: [[places, 1], ...bytes, ...this.furtherNeeds(proposal)],
      expiresAtMs: hasStarted ? undefined : expiresAtMs,
    };
  }

  /** Where the log is followed, this read serves the step too. A wake may be ahead of the watcher, though. */
  private async fold({ operationId, revision }: Request): Promise<Folded<Operation>> {
    const { reader, watcher } = this.context;
    const stream = operationStream(operationId);
    // A wake may arrive before the append of its own event has returned.
    const appending = watcher?.streams.whenAppended(stream.name);
    const known = appending && (await appending.then(() => reader.remembered(stream)));
    if (reaches(known, revision)) return known;
    const followed = await watcher?.streams.fold(stream);
    return reaches(followed, revision) ? followed : reader.fold(stream);
  }

  private load(request: Request): void {
    const { operationId } = request;
    const claim: Claim = { flow: `loads for ${this.backlogOf(operationId)}`, needs: [[this.loads, 1]] };
    this.queue.enter(claim, (leave) => {
      if (this.isStopped) return;
      void this.fold(request)
        .then((folded) => this.enqueue(request, this.claimOf(folded)))
        .catch(request.reject)
        // SQLite answers at once, so a long line of loads would otherwise keep the thread to itself.
        .finally(() => setImmediate(leave));
    });
  }

  private enqueue(request: Request, claim: StepClaim): void {
    const { operationId } = request;
    const state = { hasStarted: false };
    const withdraw = this.queue.enter(claim, (leave) => {
      state.hasStarted = true;
      this.waiting.delete(operationId);
      if (!this.isStopped) request.resolve(this.start(request, claim, leave));
    });
    if (!state.hasStarted)
      this.waiting.set(operationId, { ...request, expiresAtMs: claim.expiresAtMs, withdraw });
  }

  private async start({ operationId, step }: Request, { agent, flow }: StepClaim, leave: () => void) {
    try {
      await this.pacer.run(agent, flow, step);
    } finally {
      const until = this.lingering.get(operationId);
      this.lingering.delete(operationId);
      if (until) until.then(leave, leave);
      else leave();
    }
  }
}
