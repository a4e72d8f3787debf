import { setMaxListeners } from 'node:events';
import { sealAnswer, TAKEN, type Answer, type KafkaBus } from '@countersign/bus';
import { fail, ok, weightOf, type Refusal, type Result } from '@countersign/core';
import { OPEN_REQUEST_LIMITS, OpenRequests, problemOf, refusalForError, statusOf } from '@countersign/http';
import type { Gate, Reply } from '@countersign/http';
import { Turns } from '@countersign/log';
import { LARGE_WEIGHT, tryWithin, turnToWorkOn, type RunningService } from '@countersign/process';
import { LRUCache } from 'lru-cache';
import type { Proposer } from '../proposer.ts';
import type { SealedRequest } from './authenticate.ts';
import { findCall, runCall } from './calls.ts';
import { admitSender } from './sender.ts';

const REMEMBERED_CALLS = 50_000;
const STOP_TIMEOUT_MS = 2000;

const TOO_MANY_OPEN: Refusal = {
  code: 'overloaded',
  message: 'Too many requests are open. Try again shortly.',
};

/** All that is kept of a call while it waits, since thousands may wait and their bodies may be large. */
interface Addressee {
  readonly agent: string;
  readonly receipt: string;
  readonly answerKey: Buffer;
}

/** Undefined stands for a call that is being answered already. */
type Handled = Result<Reply | undefined>;

function answerFor(handled: Handled): Answer {
  if (handled.ok) {
    const reply = handled.value;
    return reply ? { status: reply.created ? 201 : 200, body: reply.body } : { status: TAKEN };
  }
  return { status: statusOf(handled.reason), body: problemOf(handled.reason) };
}

/** Serves sealed requests. Their answers go straight to the topic, and never through the log. */
export class SealedCalls implements RunningService {
  private readonly latestExpiries = new LRUCache<string, number>({ max: REMEMBERED_CALLS });
  private readonly underWay = new Set<string>();
  private readonly waits = new Set<Promise<void>>();
  private readonly waitsByAgent = new OpenRequests();
  private readonly largeAnswers = new Turns();
  private readonly stopping = new AbortController();

  constructor(
    private readonly proposer: Proposer,
    private readonly gate: Gate,
    private readonly bus: Pick<KafkaBus, 'publishAnswer'>,
  ) {
    setMaxListeners(0, this.stopping.signal);
  }

  /** Resolves once the call is answered or has begun to wait. So a wait takes up none of its flow's turns. */
  async handle(request: SealedRequest): Promise<void> {
    const { key, receipt, answerKey, expiresAtMs } = request;
    // A real resend expires later. Answering a replay would use up the agent's rate.
    if (expiresAtMs <= (this.latestExpiries.get(receipt) ?? 0)) return;
    this.latestExpiries.set(receipt, expiresAtMs);
    const to = { agent: key.agent, receipt, answerKey };
    const isRepeat = this.underWay.has(receipt);
    this.underWay.add(receipt);
    const handled = await this.run(request, isRepeat).catch((error: unknown) => this.failure(error));
    const later = handled.ok && handled.value?.later;
    await this.send(to, later ? ok(undefined) : handled);
    if (later) this.wait(to, later);
    else if (!isRepeat) this.underWay.delete(receipt);
  }

  private async run(request: SealedRequest, isRepeat: boolean): Promise<Handled> {
    // It may have waited long for its turn, and its sender counts on nothing coming of it any more.
    if (request.expiresAtMs <= this.proposer.world.nowMs())
      return fail({ code: 'overloaded', message: 'The request expired while it waited for its turn.' });
    if (isRepeat) return ok(undefined);
    const call = findCall(request);
    if (!call.ok) return call;
    const { key } = request;
    const { route, token, wait } = call.value;
    const sender = await admitSender(this.proposer, this.gate, { key, token, access: route.access });
    if (!sender.ok) return sender;
    if (wait > 0 && !this.waitsByAgent.hasRoomFor(key.agent, OPEN_REQUEST_LIMITS.agentsThatWait))
      return fail(TOO_MANY_OPEN);
    return runCall(this.proposer, request, call.value, {
      sender: sender.value,
      signal: this.stopping.signal,
    });
  }

  private wait(to: Addressee, later: () => Promise<Result<Reply>>): void {
    this.waitsByAgent.add(to.agent);
    const waiting = later()
      .catch((error: unknown) => this.failure(error))
      .then((handled) => this.send(to, handled))
      .finally(() => {
        this.underWay.delete(to.receipt);
        this.waitsByAgent.remove(to.agent);
        this.waits.delete(waiting);
      });
    this.waits.add(waiting);
  }

  private failure(error: unknown): Handled {
    const refusal = refusalForError(error);
    if (statusOf(refusal) >= 500) this.proposer.logger.error({ err: error }, 'A request failed.');
    return fail(refusal);
  }

  /** Never rejects, since a resend brings another answer. */
  private async send({ agent, receipt, answerKey }: Addressee, handled: Handled): Promise<void> {
    const answer = answerFor(handled);
    const weight = weightOf(answer);
    const publish = async () => {
      await turnToWorkOn(weight);
      for await (const part of sealAnswer(answerKey, answer)) await this.bus.publishAnswer(receipt, part);
    };
    // One at a time for each agent, which bounds the memory that they take.
    await (weight > LARGE_WEIGHT ? this.largeAnswers.take(agent, publish) : publish()).catch(
      (error: unknown) => this.proposer.logger.warn({ err: error, agent }, 'An answer was not sent.'),
    );
  }

  /** Calls that wait are answered with what is known now, and their clients ask again. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await tryWithin(STOP_TIMEOUT_MS, () => Promise.all(this.waits));
  }
}
