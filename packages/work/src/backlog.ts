import { isOperationEventType, nextWorkIn, TRANSITIONS } from '@countersign/core';
import type { Effect, Refusal, SignedEvent } from '@countersign/core';

/**
 * Bounds memory. If more proposals than this wait for people, the extra ones are not counted when they are approved.
 */
const MAX_PENDING = 100_000;

const BACKLOG_FULL: Refusal = {
  code: 'backlog_full',
  message:
    'Too many of your earlier proposals are still waiting to run. This one was not recorded: send it again shortly.',
};

/** Reads have a queue of their own, so an agent can still look at a target that is slow to write to. */
const queueName = (agent: string, effect: Effect | null) =>
  `${effect === 'read' ? 'reads' : 'writes'} of ${agent}`;

/** The ids of proposals. */
type Queue = Set<string>;

/**
 * Which of each agent's proposals wait for policy or for an executor. It follows the log from where this
 * process started, so it sees the work of every other process, and asking it costs one look-up.
 */
export class Backlog {
  private readonly queues = new Map<string, Queue>();
  private readonly queueOf = new Map<string, Queue>();

  constructor(private readonly onRefusal: (code: string) => void) {}

  /** The events are not verified. A forged one could only make the count too high or too low. */
  note({ type, data }: SignedEvent): void {
    if (!isOperationEventType(type)) return;
    const id = data.proposalId as string;
    if (type === 'ProposalMade') {
      const name = queueName(data.agent as string, data.effect as Effect | null);
      const queue = this.queues.get(name) ?? new Set();
      this.queues.set(name, queue);
      this.queueOf.set(id, queue);
    }
    const queue = this.queueOf.get(id);
    const work = nextWorkIn(TRANSITIONS[type].to)?.name;
    if (work === 'judge' || work === 'execute') return void queue?.add(id);
    queue?.delete(id);
    // One that waits for people comes back into the queue when they approve it.
    if (work !== 'expire' || this.queueOf.size > MAX_PENDING) this.queueOf.delete(id);
  }

  get largest(): number {
    return Math.max(0, ...[...this.queues.values()].map(({ size }) => size));
  }

  refuseAt(maxCount: number, agent: string, effect: Effect): Refusal | undefined {
    if ((this.queues.get(queueName(agent, effect))?.size ?? 0) < maxCount) return undefined;
    this.onRefusal(BACKLOG_FULL.code);
    return BACKLOG_FULL;
  }
}
