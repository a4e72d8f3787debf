import { randomUUID } from 'node:crypto';
import { CountersignError } from './error.ts';
import {
  currentStatus,
  DEFAULT_WAIT_MS,
  follow,
  isSettled,
  MAX_HOLD_MS,
  pathOf,
  POLL_PAUSE_MS,
  sitOut,
} from './follow.ts';
import { Http, isHandoff, mayPass, tokenIn, type HttpOptions, type Request } from './http.ts';
import { planPathOf, type Plan, type PlanStep } from './plans.ts';
import type {
  Abortable,
  ActionDescription,
  AnyActions,
  ApiCall,
  ConfirmationLink,
  Handoff,
  HandoffRequest,
  Intake,
  JsonObject,
  Proposal,
  ProposalRequest,
  Repeats,
  Report,
  Source,
  Started,
} from './types.ts';
import { pause, requireAtLeast } from './waiting.ts';

export interface ClientOptions extends HttpOptions {
  /** Takes the place of HTTP. Without a token, calls have the authority of its key. See `connectKafka`. */
  readonly intake?: Intake;
}

export interface ProposeOptions extends Abortable {
  /** Names the operation. Without one, an identical write is taken for a retry of the earlier one. */
  readonly key?: string;
  /** For a write without a key. `{ again: id }` asks for a second one on purpose. */
  readonly repeats?: Repeats;
  readonly source?: Source;
  readonly expectedVersion?: string | number;
  /** The id of the proposal that this one replaces. */
  readonly revises?: string;
  /** By default 25 seconds, which is also the longest that proposing waits. */
  readonly waitMs?: number;
}

export interface PlanOptions extends Omit<ProposeOptions, 'expectedVersion' | 'revises'> {
  /** With `undo`, a plan that stops early proposes undoing the steps that ran. By default they stay. */
  readonly onFailure?: 'stop' | 'undo';
}

export interface WaitOptions extends Abortable {
  /** By default 15 minutes. */
  readonly waitMs?: number;
}

export interface StartOptions extends Abortable {
  readonly args?: JsonObject;
  /** If no answer comes, how long to go on trying to report that nothing ran. By default it is one request. */
  readonly waitMs?: number;
}

const LAST_REPORT_TIMEOUT_MS = 2000;
const NEVER_TOLD = {
  error: 'NeverStarted',
  message: 'The answer to its start did not arrive, so it did not run.',
};

/** A retry is told `already_started` if the lease of its own start has ended. */
const mayHideGrant = (error: unknown) =>
  error instanceof CountersignError &&
  (mayPass(error.httpStatus) || ['unreadable_reply', 'already_started'].includes(error.code));

function namingOf(isKeyless: boolean, given: Repeats | undefined) {
  // The id of the call covers the client's own retries, whatever else is written in between.
  const repeats = isKeyless ? { ...given, call: given?.call ?? randomUUID() } : undefined;
  // Within a run, the client's caller retries too.
  return { repeats, isFirst: repeats !== undefined && repeats.run === undefined };
}

type Named<Actions> = keyof Actions & string;
type Reference<Action extends string> = string | Pick<Proposal<Action>, 'id' | 'action'>;

interface Transport {
  send<Reply>(request: Request): Promise<Reply>;
}

function transportFor(options: ClientOptions): Transport {
  const token = tokenIn(options);
  const { intake } = options;
  const send = intake?.send;
  if (!send) {
    const http = new Http(options);
    if (!intake || !isHandoff(token)) return http;
    throw new TypeError(
      "A handoff cannot be used with an `intake` that does not seal, since its key has the agent's whole authority. Create a new key, or leave `intake` out.",
    );
  }
  // An empty token must not stand for the key, whose authority may be wider than was meant.
  if (options.token !== undefined && !token) throw new TypeError('`token` is empty.');
  return { send: (request) => send({ ...request, token: token || undefined }) };
}

/** One agent's connection to Countersign. `Actions` comes from `countersign types`. */
export class Countersign<Actions extends object = AnyActions> {
  readonly #options: ClientOptions;
  readonly #transport: Transport;

  constructor(options: ClientOptions = {}) {
    this.#options = options;
    this.#transport = transportFor(options);
  }

  /** Resolves once the proposal has ended or waits for a person, or as it stands after `waitMs`. */
  async propose<Action extends Named<Actions>>(
    action: Action,
    args: Actions[Action],
    options: ProposeOptions = {},
  ): Promise<Proposal<Action>> {
    const { key, source, expectedVersion, revises, signal, waitMs = MAX_HOLD_MS } = options;
    const holdMs = Math.min(requireAtLeast(0, 'waitMs', waitMs), MAX_HOLD_MS);
    // `revises` names its operation already.
    const { repeats, isFirst } = namingOf(key === undefined && revises === undefined, options.repeats);
    const body = { action, args, key, repeats, source, expectedVersion, revises };
    const { intake } = this.#options;
    if (intake && !intake.send) return this.#proposeThrough(intake, body, holdMs, signal);
    return this.#transport.send({
      method: 'POST',
      path: '/v1/proposals',
      body,
      holdMs,
      expects: 'outcome',
      key,
      isFirst,
      signal,
    });
  }

  /** For an intake that only proposes. The proposal is then read over HTTP. */
  async #proposeThrough<Action extends string>(
    intake: Intake,
    request: ProposalRequest,
    holdMs: number,
    signal?: AbortSignal,
  ) {
    const { id, replayed } = await intake.submit(request, { signal });
    const deadlineMs = performance.now() + holdMs;
    try {
      for (;;) {
        // A held read would not end at `pending`.
        const latest = await this.get<Action>(id, { signal });
        const isAnswered = isSettled(latest) || currentStatus(latest) === 'pending';
        if (isAnswered || performance.now() >= deadlineMs) return replayed ? { ...latest, replayed } : latest;
        await pause(POLL_PAUSE_MS, signal);
      }
    } catch (cause) {
      if (!(cause instanceof CountersignError)) throw cause;
      const message = `Proposal ${id} was made, but could not be read: ${cause.message}`;
      throw new CountersignError({ code: cause.code, message, outcome: 'unknown', key: request.key, cause });
    }
  }

  get<Action extends string = string>(
    proposal: Reference<Action>,
    { signal }: Abortable = {},
  ): Promise<Proposal<Action>> {
    return this.wait(proposal, { waitMs: 0, signal });
  }

  /** Resolves once the proposal is final, is `unknown` or can be started, or as it stands when the time is up. */
  async wait<Action extends string = string>(
    proposal: Reference<Action>,
    { waitMs = DEFAULT_WAIT_MS, signal }: WaitOptions = {},
  ): Promise<Proposal<Action>> {
    const deadlineMs = performance.now() + requireAtLeast(0, 'waitMs', waitMs);
    return follow<Proposal<Action>>(
      (call) => this.#transport.send({ ...call, expects: 'outcome' }),
      proposal,
      deadlineMs,
      signal,
    );
  }

  /** Replaces a proposal that is waiting, or that ended with no effect. Its votes are void. */
  async revise<Action extends Named<Actions>>(
    { id, action, key }: Pick<Proposal<Action>, 'id' | 'action' | 'key'>,
    args: Actions[NoInfer<Action>],
    options: Omit<ProposeOptions, 'key' | 'repeats' | 'revises'> = {},
  ): Promise<Proposal<Action>> {
    if (action === null) throw new TypeError(`Proposal ${id} names no action, so it cannot be revised.`);
    return this.propose(action, args, { ...options, key, revises: id });
  }

  /** Withdraws a proposal that has not started. */
  cancel<Action extends string = string>(
    proposal: Reference<Action>,
    { signal }: Abortable = {},
  ): Promise<Proposal<Action>> {
    return this.#transport.send({
      method: 'POST',
      path: `${pathOf(proposal)}/cancel`,
      expects: 'outcome',
      signal,
    });
  }

  /**
   * Proposes writes that people approve together, and that run in order. Resolves once the plan has ended or waits for
   * a person, or as it stands after `waitMs`.
   */
  async proposePlan(steps: readonly PlanStep<Actions>[], options: PlanOptions = {}): Promise<Plan> {
    const { key, onFailure, source, signal, waitMs = MAX_HOLD_MS } = options;
    const { repeats, isFirst } = namingOf(key === undefined, options.repeats);
    return this.#transport.send({
      method: 'POST',
      path: '/v1/plans',
      body: { steps, key, repeats, onFailure, source },
      holdMs: Math.min(requireAtLeast(0, 'waitMs', waitMs), MAX_HOLD_MS),
      expects: 'steps',
      key,
      isFirst,
      signal,
    });
  }

  getPlan(plan: string | Pick<Plan, 'id'>, { signal }: Abortable = {}): Promise<Plan> {
    return this.waitForPlan(plan, { waitMs: 0, signal });
  }

  /** Resolves once the plan is final or a step is `unknown`, or as it stands when the time is up. */
  async waitForPlan(
    plan: string | Pick<Plan, 'id'>,
    { waitMs = DEFAULT_WAIT_MS, signal }: WaitOptions = {},
  ): Promise<Plan> {
    const deadlineMs = performance.now() + requireAtLeast(0, 'waitMs', waitMs);
    const ask = (call: ApiCall) => this.#transport.send<Plan>({ ...call, expects: 'steps' });
    return follow(ask, plan, deadlineMs, signal, planPathOf(plan));
  }

  /** Withdraws a plan. If it is running, the step that has started finishes, and no other follows. */
  cancelPlan(plan: string | Pick<Plan, 'id'>, { signal }: Abortable = {}): Promise<Plan> {
    const path = `${planPathOf(plan)}/cancel`;
    return this.#transport.send({ method: 'POST', path, expects: 'steps', signal });
  }

  /** Takes the one leave to perform an approved proposal. It goes stale if `args` are not what was approved. */
  async start(
    proposal: Pick<Proposal, 'id' | 'digest' | 'successor'>,
    { args, signal, waitMs = 0 }: StartOptions = {},
  ): Promise<Started> {
    const { id, digest } = proposal.successor ?? proposal;
    const deadlineMs = performance.now() + requireAtLeast(0, 'waitMs', waitMs);
    // The claim lets this call's own retries get the answer that was lost, and no other call's.
    const body = { digest, claim: randomUUID(), args };
    const request = {
      method: 'POST',
      path: `${pathOf(id)}/start`,
      body,
      expects: 'leaseUntil',
      signal,
    } as const;
    try {
      return { id, ...(await this.#transport.send<Omit<Started, 'id'>>(request)) };
    } catch (error) {
      if (mayHideGrant(error)) await this.#giveBack(id, body.claim, deadlineMs, signal);
      throw error;
    }
  }

  /** Reports that nothing ran. The server takes that only if the start went to this claim. */
  async #giveBack(id: string, claim: string, deadlineMs: number, signal?: AbortSignal): Promise<void> {
    const body = { outcome: 'none', result: NEVER_TOLD, claim };
    const request = { method: 'POST', path: `${pathOf(id)}/finish`, body, expects: 'outcome' } as const;
    while (!signal?.aborted) {
      try {
        await this.#transport.send({ ...request, signal });
        return;
      } catch (error) {
        if (!(await sitOut(error, deadlineMs, signal)) && !signal?.aborted) return;
      }
    }
    // Whoever aborts a call does not want to wait, so this last try is brief.
    const brief = AbortSignal.timeout(LAST_REPORT_TIMEOUT_MS);
    await this.#transport.send({ ...request, signal: brief }).catch(() => undefined);
  }

  /** Reports how a started proposal ended. */
  finish(
    started: string | Pick<Started, 'id'>,
    { outcome, result }: Report,
    { signal }: Abortable = {},
  ): Promise<Proposal> {
    const path = `${pathOf(started)}/finish`;
    return this.#transport.send({
      method: 'POST',
      path,
      body: { outcome, result },
      expects: 'outcome',
      signal,
    });
  }

  /** Mints a token with less authority than this one, for one task or for another agent. */
  handOff(body: HandoffRequest<Named<Actions>>, { signal }: Abortable = {}): Promise<Handoff> {
    return this.#transport.send({ method: 'POST', path: '/v1/handoffs', body, expects: 'token', signal });
  }

  /**
   * The one-time link with which a customer confirms a `pending` proposal or plan. Call it on
   * `withToken(handoff.requesterToken)`. It always uses HTTP, since an intake reaches only an agent's routes.
   */
  async confirmationLink(
    proposal: string | Pick<Proposal, 'id'>,
    { signal }: Abortable = {},
  ): Promise<ConfirmationLink> {
    const path = `${pathOf(proposal)}/confirmation-link`;
    return new Http(this.#options).send({ method: 'POST', path, expects: 'url', signal });
  }

  /** A client with another token, such as a handoff's. It leaves out an intake that cannot carry one. */
  withToken(token: string): Countersign<Actions> {
    const { intake } = this.#options;
    // Left undefined, it would fall back on the environment's token, which is the wider one.
    return new Countersign({ ...this.#options, token: token || '', intake: intake?.send && intake });
  }

  /** The actions that this token may propose. */
  async actions({ signal }: Abortable = {}): Promise<ActionDescription[]> {
    const request = { method: 'GET', path: '/v1/actions', expects: 'items', signal } as const;
    return (await this.#transport.send<{ items: ActionDescription[] }>(request)).items;
  }
}
