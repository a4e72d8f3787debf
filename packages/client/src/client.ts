import { randomUUID } from 'node:crypto';
import { DEFAULT_WAIT_MS, follow, MAX_HOLD_MS, pathOf } from './follow.ts';
import { Http } from './http.ts';
import { planPathOf, type Plan, type PlanStep } from './plans.ts';
import { proposeThrough } from './propose-through.ts';
import { start, type Startable, type StartOptions } from './start.ts';
import { transportFor, type ClientOptions, type Transport } from './transport.ts';
import type {
  Abortable,
  ActionDescription,
  AnyActions,
  ApiCall,
  ConfirmationLink,
  Handoff,
  HandoffRequest,
  Proposal,
  Repeats,
  Report,
  Source,
  Started,
} from './types.ts';
import { requireAtLeast } from './waiting.ts';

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

function namingOf(isKeyless: boolean, given: Repeats | undefined) {
  // The id of the call covers the client's own retries, whatever else is written in between.
  const repeats = isKeyless ? { ...given, call: given?.call ?? randomUUID() } : undefined;
  // Within a run, the client's caller retries too.
  return { repeats, isFirst: repeats !== undefined && repeats.run === undefined };
}

type Named<Actions> = keyof Actions & string;
type Reference<Action extends string> = string | Pick<Proposal<Action>, 'id' | 'action'>;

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
    if (intake && !intake.send)
      return proposeThrough(intake, (id) => this.get<Action>(id, { signal }), body, holdMs, signal);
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
  start(proposal: Startable, options?: StartOptions): Promise<Started> {
    return start(this.#transport, proposal, options);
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
