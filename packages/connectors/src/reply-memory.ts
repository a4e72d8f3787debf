import { getHeapStatistics } from 'node:v8';
import { FairQueue, Shares, tryWithin, turnToWorkOn, type Need } from '@countersign/process';
import { LastingError } from './answers.ts';
import type { ReplyRoom } from './reply-room.ts';

export interface ReplyLimits {
  /** Work whose replies weigh no more than this together is not counted, and never waits. */
  readonly small: number;
  /** What a flow gets when it is alone. */
  readonly share: number;
  /** What work counts as, at least, while more of its replies may come. */
  readonly reserved: number;
  /** Once one round of look-ups has brought this much, it fails at the next reply. */
  readonly round: number;
}

/** A reply takes several times its weight while it is parsed, scrubbed, hashed and recorded. */
const replyLimitsFor = (heapBytes: number): ReplyLimits => ({
  small: heapBytes / 4096,
  share: heapBytes / 24,
  reserved: 8 * 1024 * 1024,
  round: heapBytes / 10,
});

/** The part of a heap that targets' replies may take, shared by flow. */
export class ReplyMemory {
  readonly queue = new FairQueue();
  readonly weight: Shares;
  /** A turn lets work that cannot wait for memory to be freed go on regardless. */
  readonly turns: Shares;

  constructor(readonly limits: ReplyLimits) {
    this.weight = new Shares(limits.share);
    this.turns = new Shares(Math.max(1, Math.floor(limits.share / limits.reserved)));
  }
}

/** There is one heap, however many services share the process. */
const PROCESS_MEMORY = new ReplyMemory(replyLimitsFor(getHeapStatistics().heap_size_limit));

/**
 * The replies of one proposal, or of one step of an executor. They count until `release`.
 *
 * Work waits for memory only while it holds none. Once admitted, it makes a whole round of look-ups without waiting
 * again. For a later round it waits for a turn instead, and whoever has a turn waits for nothing. So no two pieces of
 * work can wait for each other.
 */
export class ReplyAccount implements ReplyRoom {
  /** Of all the replies so far. */
  weight = 0;
  private weightBeforeRound = 0;
  private charged = 0;
  private admittedBy: 'memory' | 'turn' | undefined;
  private admission: Promise<void> | undefined;
  private leave: (() => void) | undefined;
  private keptUntil: Promise<unknown> | undefined;
  private hasWaited = false;
  /** Of replies that have arrived, and wait to be parsed. */
  private waitingCount = 0;
  private isReleased = false;

  constructor(
    private readonly flow: string,
    private readonly memory = PROCESS_MEMORY,
  ) {}

  get stage(): ReplyRoom['stage'] {
    if (this.admittedBy) return 'admitted';
    return this.charged > 0 ? 'holding' : 'new';
  }

  /** Whether a look-up that ran out of time may have spent it behind other replies. */
  get isCrowded(): boolean {
    return (
      this.hasWaited ||
      this.waitingCount > 0 ||
      (this.charged === 0 && !this.memory.weight.hasRoomFor(this.flow))
    );
  }

  whenFree(weight: number): Promise<void> | undefined {
    return this.admit(weight, this.charged > 0 ? 'turn' : 'memory');
  }

  whenParsable(weight: number): Promise<void> | undefined {
    return this.thenTurn(this.whenFree(weight), weight);
  }

  add(weight: number): void {
    if (this.weight - this.weightBeforeRound > this.memory.limits.round) {
      throw new LastingError(
        "The replies are too large together for this process's heap. Look up less, or give it a larger heap.",
      );
    }
    this.count(weight);
  }

  /** For the answer to a write, which is never refused, and waits no longer than `patienceMs` from now. */
  forAnswer(patienceMs: number): ReplyRoom {
    const untilMs = performance.now() + patienceMs;
    const inTime = (wait: () => Promise<void> | undefined) => {
      const leftMs = untilMs - performance.now();
      const waiting = leftMs > 0 ? wait() : undefined;
      return waiting && tryWithin(leftMs, () => waiting);
    };
    return {
      stage: 'admitted',
      add: (weight) => this.count(weight),
      whenFree: (weight) => inTime(() => this.admit(weight, 'turn')),
      whenParsable: (weight) => inTime(() => this.thenTurn(this.admit(weight, 'turn'), weight)),
    };
  }

  /** Ends a round of look-ups. From here on, the work counts as what its replies really weigh. */
  endRound(): void {
    this.weightBeforeRound = this.weight;
    // A turn that has overdrawn its flow is kept, or each piece of work could overdraw it further.
    const isOverdrawn = this.admittedBy === 'turn' && !this.memory.weight.hasRoomFor(this.flow);
    if (!this.admittedBy || isOverdrawn) return;
    const { leave } = this;
    this.admittedBy = this.admission = this.leave = undefined;
    this.charge();
    leave?.();
  }

  /** For work that leaves something behind, such as a request whose answer may still come. */
  keepUntil(ended: Promise<unknown>): void {
    this.keptUntil = ended;
  }

  release(): void {
    const free = () => {
      this.isReleased = true;
      if (this.charged === 0 && !this.leave) return;
      this.charge();
      this.leave?.();
      this.memory.queue.startWaiting();
    };
    if (this.keptUntil) this.keptUntil.then(free, free);
    else free();
  }

  private admit(weight: number, by: 'memory' | 'turn'): Promise<void> | undefined {
    const { limits, queue, turns } = this.memory;
    if (this.isReleased || this.admittedBy || this.weight + weight <= limits.small) return undefined;
    const need: Need = by === 'turn' ? [turns, 1] : [this.memory.weight, 0];
    const admission = (this.admission ??= new Promise((resolve) => {
      this.leave = queue.enter(
        { flow: by === 'turn' ? `turns of ${this.flow}` : this.flow, needs: [need] },
        () => {
          this.admittedBy = by;
          this.charge();
          resolve();
        },
      );
    }));
    if (this.stage === 'admitted') return undefined;
    this.hasWaited = true;
    return admission;
  }

  private thenTurn(admission: Promise<void> | undefined, weight: number): Promise<void> | undefined {
    const turn = admission ? admission.then(() => turnToWorkOn(weight)) : turnToWorkOn(weight);
    if (!turn) return undefined;
    this.waitingCount++;
    return turn.finally(() => this.waitingCount--);
  }

  private count(weight: number): void {
    this.weight += weight;
    this.charge();
  }

  private charge(): void {
    const { small, reserved } = this.memory.limits;
    const due = this.isReleased
      ? 0
      : Math.max(this.weight > small ? this.weight : 0, this.admittedBy === 'memory' ? reserved : 0);
    if (due !== this.charged) this.memory.weight.take(this.flow, due - this.charged);
    this.charged = due;
  }
}
