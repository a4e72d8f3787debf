import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { deliveryStream, endAttempt, IntegrityError, isAheadOfClock, startDelivery } from '@countersign/core';
import type { Delivery, SignedEvent } from '@countersign/core';
import { allOf, randomHex, startLoop, type Logger, type RunningService } from '@countersign/process';
import { versionOf } from '../slack/web-api.ts';
import { channelPausedUntilMs, retryAtMs } from './back-off.ts';
import { disableChannel, loadChannel, openChannel, pauseChannel, type ChannelContext } from './channel.ts';
import { deliveryOf } from './deliveries.ts';
import { findEnded } from './ended.ts';
import { endpointOf, GONE, type Endpoint } from './endpoint.ts';
import type { Notice } from './notice.ts';
import { POST_TIMEOUT_MS, type PostResult } from './post.ts';
import { SubjectQueue } from './subject-queue.ts';
import { agendaOf, findSubjects, subjectHintedBy, type Subject } from './subjects.ts';
import { transmit } from './transmit.ts';

const IDLE_PAUSE_MS = 100;
const SEARCH_PAUSE_MS = 5000;
const OUTAGE_PAUSE_MS = 5000;
export const LEASE_MS = POST_TIMEOUT_MS + 5000;
/** Slack takes about one message a second. */
const SLACK_PAUSE_MS = 1000;

/** Works through one channel's queue, one request at a time. */
class Sender {
  readonly queue = new SubjectQueue();
  /** The proposals whose messages any event may put out of date. */
  private readonly followed = new Set<string>();
  private isOpen = false;
  private restUntilMs = 0;
  private failuresInARow = 0;
  private lastLookedMs = 0;

  constructor(
    private readonly channelContext: ChannelContext,
    private readonly endpoint: Endpoint | undefined,
    private readonly logger: Logger,
  ) {}

  note(event: SignedEvent): void {
    const { type, data } = event;
    const subject = subjectHintedBy(event);
    if (subject) this.queue.add(subject);
    // A revocation may take a vote away, and whoever cast it is then needed again.
    else if (type === 'TokensRevoked') this.queue.markIncomplete();
    else if (typeof data.proposalId === 'string' && this.isConcernedBy(type, data.proposalId))
      this.queue.add({ kind: 'proposal', id: data.proposalId });
  }

  private isConcernedBy(type: string, proposalId: string): boolean {
    const { channel } = this.channelContext;
    return (
      this.followed.has(proposalId) ||
      (type === 'ProposalExpired' && channel.events.includes('approval.expired')) ||
      (type === 'SlackPressTaken' && channel.type === 'slack_app')
    );
  }

  async work(signal: AbortSignal): Promise<void> {
    const { context, channel } = this.channelContext;
    const { world } = context;
    this.forgetWaitsIfClockWentBack(world.nowMs());
    if (world.nowMs() < this.restUntilMs) return;
    try {
      // Even a broken channel is opened, so that once it is mended it sends what became due in the meantime.
      if (!this.isOpen) await openChannel(context, channel);
      this.isOpen = true;
      if (!this.endpoint) return;
      while (!signal.aborted && world.nowMs() >= this.restUntilMs) {
        const subject = this.queue.takeDue(world.nowMs());
        if (!subject) return;
        await this.attendTo(subject, this.endpoint, signal);
        await yieldToOthers();
      }
    } catch (error) {
      this.restUntilMs = world.nowMs() + OUTAGE_PAUSE_MS;
      throw error;
    }
  }

  /** The log then says again which of them still hold. */
  private forgetWaitsIfClockWentBack(nowMs: number): void {
    if (isAheadOfClock(this.lastLookedMs, nowMs)) {
      this.restUntilMs = 0;
      this.queue.makeAllDue();
    }
    this.lastLookedMs = nowMs;
  }

  private async attendTo(subject: Subject, endpoint: Endpoint, signal: AbortSignal): Promise<void> {
    try {
      const againAtMs = await this.deliverIfDue(subject, endpoint, signal);
      if (againAtMs !== null) this.queue.add(subject, againAtMs);
    } catch (error) {
      if (error instanceof IntegrityError) {
        this.logger.error({ subject: subject.id, err: error }, 'Nothing is sent on the word of this stream.');
        return;
      }
      this.queue.add(subject);
      throw error;
    }
  }

  /** Returns when to look at the subject again, or null for never. */
  private async deliverIfDue(subject: Subject, endpoint: Endpoint, signal: AbortSignal) {
    const { context, configuration, channel } = this.channelContext;
    const { world } = context;
    const state = await loadChannel(context, channel);
    if (state?.goneEndpoint === endpoint.id) {
      this.logger.error(`This channel sends nothing. ${GONE}`);
      this.restUntilMs = Infinity;
      return null;
    }
    if (!state || (await context.configuration.active())?.hash !== configuration.hash) {
      return (this.restUntilMs = world.nowMs() + IDLE_PAUSE_MS);
    }
    if (world.nowMs() < state.pausedUntilMs) return (this.restUntilMs = state.pausedUntilMs);

    // Followed from before it is read, so that no event falls between the two.
    if (channel.type === 'slack_app') this.followed.add(subject.id);
    const { notices, againAtMs, isFollowed } = await agendaOf(this.channelContext, state, subject);
    if (!isFollowed) this.followed.delete(subject.id);
    const waitsMs = againAtMs === undefined ? [] : [againAtMs];
    for (const notice of notices) {
      const { wasSent, nextAtMs } = await this.deliver(subject, notice, endpoint, signal);
      // The subject may have changed meanwhile, so it is read again before anything more is sent.
      if (wasSent && (notices.length > 1 || notice.card)) return 0;
      if (nextAtMs !== null) waitsMs.push(nextAtMs);
    }
    return waitsMs.length > 0 ? Math.min(...waitsMs) : null;
  }

  private async deliver(subject: Subject, notice: Notice, endpoint: Endpoint, signal: AbortSignal) {
    const { context, channel } = this.channelContext;
    const { journal, world } = context;
    const { notBeforeMs = 0, isOnlyUpdate } = notice;
    if (world.nowMs() < notBeforeMs && !isAheadOfClock(notBeforeMs, world.nowMs()))
      return { wasSent: false, nextAtMs: notBeforeMs };

    const { name, id, stream } = deliveryOf(this.channelContext, subject.id, notice);
    const claim = { leaseMs: LEASE_MS, version: versionOf(notice), isOnlyUpdate };
    let lastAnswer: string | null = null;
    const started = await journal.change(stream, (delivery) => {
      lastAnswer = delivery?.answer ?? null;
      return startDelivery(delivery, name, { nowMs: world.nowMs(), ...claim });
    });
    if (!started.ok) return { wasSent: false, nextAtMs: started.reason.nextAtMs };
    const delivery = started.value as Delivery;
    const attempt = { id, posted: delivery.message, lastAnswer };
    const answer = await transmit(this.channelContext, endpoint, notice, attempt, signal);
    if (channel.type !== 'webhook') this.restUntilMs = world.nowMs() + SLACK_PAUSE_MS;
    return { wasSent: true, nextAtMs: await this.record(id, delivery, answer, endpoint) };
  }

  private async record(id: string, started: Delivery, answer: PostResult, endpoint: Endpoint) {
    const { context, channel } = this.channelContext;
    const { journal, world } = context;
    const { attempt, subject, version, message } = started;
    const { isDelivered, posted } = answer;
    const shown =
      version !== undefined && posted
        ? { version, message: { ...posted, postedAtMs: message?.postedAtMs ?? world.nowMs() } }
        : undefined;
    this.failuresInARow = isDelivered ? 0 : this.failuresInARow + 1;
    const chance = parseInt(randomHex(world).slice(0, 2), 16) / 255;
    const failure = { answer, attempt, failuresInARow: this.failuresInARow, nowMs: world.nowMs(), chance };
    const result = { attempt, answer: answer.word, isDelivered, retryAtMs: retryAtMs(failure), shown };
    if (!isDelivered) {
      const line = { subject, attempt, answer: answer.word };
      if (result.retryAtMs === null) this.logger.error(line, 'A notification failed for the last time.');
      else this.logger.warn(line, 'A notification was not delivered.');
      const pausedUntilMs = channelPausedUntilMs(failure);
      if (answer.status === 410) await disableChannel(context, channel, endpoint.id);
      else if (pausedUntilMs !== null) await pauseChannel(context, channel, pausedUntilMs);
    }
    const state = await journal.record(deliveryStream(id), (delivery) => endAttempt(delivery, result));
    return state?.nextAtMs ?? null;
  }
}

/** Each channel has its own queue and loop, so a dead endpoint holds up no other. */
export function startSender(channelContext: ChannelContext): RunningService {
  const { context, configuration, channel } = channelContext;
  const logger = context.logger.child({ channel: channel.name });
  const endpoint = endpointOf(context, configuration, channel);
  if (!endpoint.ok) logger.error(`This channel sends nothing. ${endpoint.reason}`);
  const sender = new Sender(channelContext, endpoint.ok ? endpoint.value : undefined, logger);
  // Listening starts before the first search, so nothing falls between the two.
  const stopListening = context.watcher.onEvent((event) => sender.note(event));
  let wasPartial = false;
  // A search of a part of the log is made again once the index has all of it.
  async function findWhatIsDue(): Promise<void> {
    const { search } = context;
    if (wasPartial && search.isComplete()) sender.queue.markIncomplete();
    await sender.queue.fillIfIncomplete(async function* () {
      wasPartial = !search.isComplete();
      yield* findSubjects(context);
      yield* findEnded(channelContext);
      wasPartial ||= !search.isComplete();
    });
  }
  const loops = allOf(
    startLoop({ name: 'Notifying', pauseMs: IDLE_PAUSE_MS, logger }, (signal) => sender.work(signal)),
    // This is a separate loop, so that the notice of a stop never waits for the search index.
    startLoop({ name: 'Finding what is due', pauseMs: SEARCH_PAUSE_MS, logger }, findWhatIsDue),
  );
  return {
    stop() {
      stopListening();
      return loops.stop();
    },
  };
}
