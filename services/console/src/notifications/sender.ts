import { setImmediate as yieldToOthers } from 'node:timers/promises';
import {
  deliveryStream,
  endAttempt,
  hashedId,
  IntegrityError,
  isAheadOfClock,
  startDelivery,
} from '@countersign/core';
import type { Delivery } from '@countersign/core';
import { allOf, randomHex, startLoop, type Logger, type RunningService } from '@countersign/process';
import { channelPausedUntilMs, retryAtMs } from './back-off.ts';
import { disableChannel, loadChannel, openChannel, pauseChannel, type ChannelContext } from './channel.ts';
import { endpointOf, GONE, type Endpoint } from './endpoint.ts';
import { outgoingNoticeFor, type Notice } from './notice.ts';
import { post, POST_TIMEOUT_MS, type PostResult } from './post.ts';
import { slackRequest } from './slack.ts';
import { SubjectQueue } from './subject-queue.ts';
import { findSubjects, noticeOf, subjectHintedBy, type Subject } from './subjects.ts';
import { webhookRequest } from './webhook.ts';

const IDLE_PAUSE_MS = 100;
const SEARCH_PAUSE_MS = 5000;
const OUTAGE_PAUSE_MS = 5000;
const LEASE_MS = POST_TIMEOUT_MS + 5000;
/** Slack takes about one message a second. */
const SLACK_PAUSE_MS = 1000;

/** Works through one channel's queue, one request at a time. */
class Sender {
  readonly queue = new SubjectQueue();
  private isOpen = false;
  private restUntilMs = 0;
  private failuresInARow = 0;
  private lastLookedMs = 0;

  constructor(
    private readonly channelContext: ChannelContext,
    private readonly endpoint: Endpoint | undefined,
    private readonly logger: Logger,
  ) {}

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
    const { journal, world, logId } = context;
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

    const notice = await noticeOf(this.channelContext, subject);
    // Skip what happened before the channel was opened. An incident lists its channels itself, so it needs no such
    // test.
    if (!notice || (notice.aroseAtMs < state.sinceMs && subject.kind !== 'incident')) return null;
    const { notBeforeMs = 0 } = notice;
    if (world.nowMs() < notBeforeMs && !isAheadOfClock(notBeforeMs, world.nowMs())) return notBeforeMs;

    const name = { channel: channel.name, notice: notice.type, subject: subject.id };
    const id = hashedId(logId, 'delivery', name);
    const started = await journal.change(deliveryStream(id), (delivery) =>
      startDelivery(delivery, name, { nowMs: world.nowMs(), leaseMs: LEASE_MS }),
    );
    if (!started.ok) return started.reason.nextAtMs;
    const delivery = started.value as Delivery;
    const answer = await post(endpoint.url, this.requestFor(notice, id, endpoint), signal);
    if (channel.type === 'slack') this.restUntilMs = world.nowMs() + SLACK_PAUSE_MS;
    return this.record(id, delivery, answer, endpoint);
  }

  private requestFor(notice: Notice, id: string, { publicUrl, signingKeys: keys }: Endpoint) {
    const { context, channel } = this.channelContext;
    const message = outgoingNoticeFor(channel, publicUrl, notice);
    return channel.type === 'slack'
      ? slackRequest(message)
      : webhookRequest(message, { id: `msg_${id}`, nowMs: context.world.nowMs(), keys });
  }

  private async record(id: string, { attempt, subject }: Delivery, answer: PostResult, endpoint: Endpoint) {
    const { context, channel } = this.channelContext;
    const { journal, world } = context;
    const isDelivered = answer.status !== null && answer.status >= 200 && answer.status < 300;
    this.failuresInARow = isDelivered ? 0 : this.failuresInARow + 1;
    const chance = parseInt(randomHex(world).slice(0, 2), 16) / 255;
    const failure = { answer, attempt, failuresInARow: this.failuresInARow, nowMs: world.nowMs(), chance };
    const result = { attempt, answer: answer.word, isDelivered, retryAtMs: retryAtMs(failure) };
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
  const stopListening = context.watcher.onEvent((event) => {
    const subject = subjectHintedBy(event);
    if (subject) sender.queue.add(subject);
  });
  let wasPartial = false;
  // A search of a part of the log is made again once the index has all of it.
  async function findWhatIsDue(): Promise<void> {
    const { search } = context;
    if (wasPartial && search.isComplete()) sender.queue.markIncomplete();
    await sender.queue.fillIfIncomplete(async function* () {
      wasPartial = !search.isComplete();
      yield* findSubjects(context);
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
