import { isOperationEventType, nextWorkIn, TRANSITIONS } from '@countersign/core';
import type { Effect, Refusal, SignedEvent, Status } from '@countersign/core';
import { pace, type Logger, type RunningService } from '@countersign/process';
import type { EventStore, Position } from '@countersign/store';
import { backlogName } from './flows.ts';

/**
 * Bounds memory. If more proposals than this wait for people, the extra ones are not counted when they are approved.
 */
const MAX_PENDING = 100_000;
/** How far back a process looks for open proposals when it starts, so that a long log costs no more. */
const RECALLED_EVENTS = 20_000;
const RECALL_PAGE_SIZE = 500;

const BACKLOG_FULL: Refusal = {
  code: 'backlog_full',
  message:
    'Too many of your earlier proposals have not finished. This one was not recorded: send it again shortly.',
};

/** The ids of proposals. */
type Queue = Set<string>;

/**
 * Which of each agent's proposals wait for policy or for an executor, or are executing. It follows the log, so it
 * sees the work of every other process, and asking it costs one look-up.
 */
export class Backlog {
  private readonly queues = new Map<string, Queue>();
  private readonly queueOf = new Map<string, Queue>();
  /** Those that their agents perform. They count only until they are judged, since they then go at the agent's pace. */
  private readonly performedByAgents = new Set<string>();
  /** While earlier events are being read: the latest status of each proposal whose first event is yet to be met. */
  private recalled: Map<string, Status> | undefined;

  constructor(private readonly onRefusal: (code: string) => void) {}

  /** The events are not verified. A forged one could only make the count too high or too low. */
  note(event: SignedEvent): void {
    if (!isOperationEventType(event.type)) return;
    const [id, status] = [event.data.proposalId as string, TRANSITIONS[event.type].to];
    this.recalled?.set(id, status);
    if (event.type === 'ProposalMade') this.assign(id, event);
    this.count(id, status);
  }

  /** Counts the proposals among the log's latest events. By now `note` must be given every new event. */
  async recall(store: Pick<EventStore, 'readAllBefore'>, signal: AbortSignal): Promise<void> {
    const recalled = (this.recalled = new Map<string, Status>());
    try {
      let before: Position | undefined;
      for (let count = 0; count < RECALLED_EVENTS && !signal.aborted; count += RECALL_PAGE_SIZE) {
        const entries = await store.readAllBefore(before, RECALL_PAGE_SIZE);
        for (const { event } of entries) this.noteEarlier(event, recalled);
        if (entries.length < RECALL_PAGE_SIZE) return;
        before = entries.at(-1)?.position;
        await pace();
      }
    } finally {
      this.recalled = undefined;
    }
  }

  get largest(): number {
    return Math.max(0, ...[...this.queues.values()].map(({ size }) => size));
  }

  refuseAt(maxCount: number, agent: string, effect: Effect): Refusal | undefined {
    if ((this.queues.get(backlogName(agent, effect))?.size ?? 0) < maxCount) return undefined;
    this.onRefusal(BACKLOG_FULL.code);
    return BACKLOG_FULL;
  }

  private noteEarlier(event: SignedEvent, recalled: Map<string, Status>): void {
    if (!isOperationEventType(event.type)) return;
    const id = event.data.proposalId as string;
    const status = recalled.get(id) ?? TRANSITIONS[event.type].to;
    if (event.type !== 'ProposalMade') return void recalled.set(id, status);
    recalled.delete(id);
    this.assign(id, event);
    this.count(id, status);
  }

  private assign(id: string, { data }: SignedEvent): void {
    const name = backlogName(data.agent as string, data.effect as Effect | null);
    const queue = this.queues.get(name) ?? new Set();
    this.queues.set(name, queue);
    this.queueOf.set(id, queue);
    if (data.performedBy === 'agent') this.performedByAgents.add(id);
  }

  private count(id: string, status: Status): void {
    const queue = this.queueOf.get(id);
    const work = nextWorkIn(status)?.name;
    if (work !== 'judge' && this.performedByAgents.delete(id)) {
      queue?.delete(id);
      return void this.queueOf.delete(id);
    }
    // An unknown outcome may wait for an operator for days.
    if (work === 'judge' || work === 'execute' || status === 'executing') return void queue?.add(id);
    queue?.delete(id);
    // One that waits for people comes back into the queue when they approve it.
    if (work !== 'expire' || this.queueOf.size > MAX_PENDING) this.queueOf.delete(id);
  }
}

/** Lets a process serve while it recalls its backlog. If that fails, the backlog counts only what comes later. */
export function startRecalling(backlog: Backlog, store: EventStore, logger: Logger): RunningService {
  const stopping = new AbortController();
  const recalling = backlog
    .recall(store, stopping.signal)
    .catch((error: unknown) =>
      logger.warn({ err: error }, 'Earlier proposals will not count towards max_backlog.'),
    );
  return {
    stop() {
      stopping.abort();
      return recalling;
    },
  };
}
