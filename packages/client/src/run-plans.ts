import { fitsInPlan, NOT_REPEATABLE, PLAN_ACTION, planResultOf, planToolFor } from '@countersign/core';
import { requestToRepeat } from '@countersign/core';
import type { ClaimedProposal } from './claims/check.ts';
import type { Countersign, PlanOptions } from './client.ts';
import { CountersignError, refusal } from './error.ts';
import { isObject } from './json.ts';
import type { Plan, PlanStep } from './plans.ts';
import { within } from './propose-within.ts';
import type { ToolResult } from './tool-result.ts';
import type { Abortable, ActionDescription, JsonObject, Proposal, Repeats, Source } from './types.ts';

interface Options {
  readonly plans?: boolean;
  readonly waitMs: number;
  readonly source?: Source;
  readonly onPending?: (proposal: Proposal) => void | Promise<void>;
}

type Call = Abortable & { readonly repeats: Repeats };

/** The plans of one run. */
export class RunPlans {
  readonly #client: Countersign;
  readonly #actions: readonly ActionDescription[];
  readonly #options: Options;
  readonly #seen = new Map<string, Plan>();

  constructor(client: Countersign, actions: readonly ActionDescription[], options: Options) {
    this.#client = client;
    this.#actions = actions;
    this.#options = options;
  }

  /** Undefined unless the run offers plans, and has a write that one may hold. */
  tool(): { name: string; description: string; parameters: JsonObject } | undefined {
    const steps = this.#actions.filter(fitsInPlan).map(({ name, tool = name }) => tool);
    return this.#options.plans && steps.length > 0 ? planToolFor(steps) : undefined;
  }

  /** Takes a model's arguments. The server checks whatever is passed on. */
  propose({ steps, onFailure, ...rest }: JsonObject, call: Call): Promise<ToolResult> {
    if (!Array.isArray(steps) || Object.keys(rest).length > 0)
      throw refusal('invalid_arguments', 'A plan takes a list of `steps`, and perhaps `onFailure`.');
    const named = steps.map((step: unknown) => {
      const action = isObject(step) && this.#actions.find(({ tool }) => tool && tool === step.action);
      return action ? { ...step, action: action.name } : step;
    });
    return this.#propose(named as PlanStep[], { ...call, onFailure: onFailure as PlanOptions['onFailure'] });
  }

  /** The plan that this proposal stands for, if it is one. An action may have the same name, and an erasure leaves none. */
  async behind({ id, action }: Proposal, signal?: AbortSignal): Promise<Plan | undefined> {
    if (action !== PLAN_ACTION && action !== null) return undefined;
    return this.#client.getPlan(id, { signal }).catch((error: unknown) => {
      if (error instanceof CountersignError && error.httpStatus === 404) return undefined;
      throw error;
    });
  }

  async wait(plan: Plan, signal?: AbortSignal): Promise<ToolResult> {
    return resultOfPlan(await this.#settle(plan, this.#options.waitMs, signal));
  }

  again(earlier: Plan, call: Call): Promise<ToolResult> {
    const request = requestToRepeat(earlier);
    if (!this.tool()) throw refusal('unknown_tool', 'This run has no tool for plans.');
    if (!request) throw refusal('not_executed', NOT_REPEATABLE);
    return this.#propose(request.steps, { ...call, onFailure: request.onFailure });
  }

  async latest({ signal }: Abortable): Promise<Plan[]> {
    const plans = [];
    for (const seen of this.#seen.values())
      plans.push(seen.final ? seen : await this.#client.getPlan(seen, { signal }));
    return plans;
  }

  async #propose(steps: readonly PlanStep[], options: PlanOptions): Promise<ToolResult> {
    const [{ source, waitMs }, { signal }] = [this.#options, options];
    const { first, leftMs } = await within(
      waitMs,
      () => this.#client.proposePlan(steps, { ...options, source, waitMs }),
      (plan, holdMs) => this.#client.waitForPlan(plan, { waitMs: holdMs, signal }),
    );
    const latest = await this.#settle(first, leftMs, signal);
    return resultOfPlan(latest, first.replayed && { canAskAgain: first.final });
  }

  async #settle(first: Plan, waitMs: number, signal?: AbortSignal): Promise<Plan> {
    const { onPending } = this.#options;
    const isNew = !this.#seen.has(first.id);
    this.#seen.set(first.id, first);
    if (onPending && isNew && first.status === 'pending')
      await onPending(await this.#client.get(first.id, { signal }));
    const latest = first.final ? first : await this.#client.waitForPlan(first, { waitMs, signal });
    this.#seen.set(latest.id, latest);
    return latest;
  }
}

export const resultOfPlan = (plan: Plan, repeat?: false | { readonly canAskAgain: boolean }): ToolResult =>
  planResultOf(plan, repeat) as unknown as ToolResult;

/** A plan's steps, for the check of claims. One that has been undone bears out nothing. */
export const claimedStepsOf = ({ steps }: Plan): ClaimedProposal[] =>
  steps.map(({ id, action, args, status, final, outcome, targets = [], result, undo }) => ({
    id,
    action,
    args,
    status: undo?.outcome === 'done' ? 'undone' : status,
    final,
    outcome,
    target: targets[0] ?? null,
    targets,
    result,
  }));
