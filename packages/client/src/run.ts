import { createHash, randomUUID } from 'node:crypto';
import { hasFreedTargets } from '@countersign/core';
import { checkClaims, type ClaimReport, type Judge } from './claims/check.ts';
import type { Countersign, ProposeOptions } from './client.ts';
import { CountersignError, refusal } from './error.ts';
import { canStart } from './follow.ts';
import { performerOf, type Gated } from './gate.ts';
import { isObject } from './json.ts';
import { perform, warn, type Performer } from './perform.ts';
import type { Plan } from './plans.ts';
import { proposeWithin } from './propose-within.ts';
import { claimedStepsOf, RunPlans } from './run-plans.ts';
import {
  AGAIN_TOOL,
  PLAN_TOOL,
  resultOf,
  resultOfFailure,
  resultWithoutFunction,
  WAIT_TOOL,
  type ToolResult,
} from './tool-result.ts';
import type { Abortable, ActionDescription, JsonObject, Proposal, Repeats, Source } from './types.ts';
import { requireAtLeast } from './waiting.ts';

const DEFAULT_WAIT_MS = 30_000;
const MAX_CALLS_PER_RUN = 10_000;

export interface RunOptions extends Abortable {
  /** Names the conversation or task. Give the same id after a restart, and never to another task. */
  readonly id?: string;
  /** How long a tool call waits for a person before it says "not run yet". By default 30 seconds. */
  readonly waitMs?: number;
  /** The gated functions of the actions that the agent performs. An action without its function gets no tool. */
  readonly functions?: readonly Gated<never, unknown>[];
  /** Adds a tool with which the model proposes several writes as one plan. */
  readonly plans?: boolean;
  readonly source?: Source;
  /** Called when a proposal of this run is first seen waiting for a person. A plan comes as a proposal with its id. */
  readonly onPending?: (proposal: Proposal) => void | Promise<void>;
}

/** What a framework knows about one tool call. */
export interface CallIdentity {
  /** The model's own id. It may be missing, or used again. */
  readonly callId?: string;
  /** Where in the conversation the call was made. It must not change when the framework reruns a step. */
  readonly turn?: string | number;
}

export type ToolCall = CallIdentity & Abortable;

/** Of one length, whatever a framework or a user has chosen as an id. */
const hashOf = (...parts: unknown[]) =>
  createHash('sha256').update(JSON.stringify(parts)).digest('base64url');

/** Names a run's write. */
export const repeatsOf = (runId: string, { callId, turn }: CallIdentity, again?: string): Repeats => ({
  run: hashOf(runId),
  call: callId || turn !== undefined ? hashOf(callId || null, turn, again) : undefined,
  again,
});

function performersOf({ functions = [] }: RunOptions): Map<string | null, Performer> {
  const performers = new Map<string | null, Performer>();
  for (const performer of functions.map(performerOf)) {
    if (performers.has(performer.action))
      throw new TypeError(`Two functions perform the action ${performer.action}.`);
    performers.set(performer.action, performer);
  }
  return performers;
}

const idSchema = (description: string) => ({
  type: 'object',
  properties: { id: { type: 'string', description } },
  required: ['id'],
  additionalProperties: false,
});

function idIn({ id }: JsonObject): string {
  if (typeof id !== 'string' || id === '') throw refusal('invalid_arguments', '`id` must name a proposal.');
  return id;
}

/** A tool in no framework's terms. */
export interface RunTool {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema. */
  readonly parameters: JsonObject;
  readonly call: (args: unknown, call?: ToolCall) => Promise<ToolResult>;
}

/** One conversation or task of an agent: its tools, and the proposals that they have made. */
export class Run {
  readonly id: string;
  readonly actions: readonly ActionDescription[];
  readonly tools: readonly RunTool[];
  readonly #client: Countersign;
  readonly #options: RunOptions;
  readonly #waitMs: number;
  readonly #performers: ReadonlyMap<string | null, Performer>;
  readonly #seen = new Map<string, Proposal>();
  readonly #plans: RunPlans;
  #callCount = 0;

  constructor(client: Countersign, actions: readonly ActionDescription[], options: RunOptions) {
    if (options.id === '') throw new TypeError("A run's id must not be empty.");
    const reserved: string[] = [WAIT_TOOL, AGAIN_TOOL, ...(options.plans ? [PLAN_TOOL] : [])];
    const clash = actions.find(({ name, tool = name }) => reserved.includes(name) || reserved.includes(tool));
    if (clash)
      throw new TypeError(`Rename the action ${clash.name}: one of a run's own tools has that name.`);
    this.id = options.id ?? randomUUID();
    this.actions = actions;
    this.#client = client;
    this.#options = options;
    this.#waitMs = requireAtLeast(0, 'waitMs', options.waitMs ?? DEFAULT_WAIT_MS);
    this.#performers = performersOf(options);
    this.#plans = new RunPlans(client, actions, { ...options, waitMs: this.#waitMs });
    const offered = actions.filter((action) => !this.#lacksFunction(action));
    for (const { name } of actions.filter((action) => this.#lacksFunction(action)))
      warn(
        `The agent performs ${name} itself, so it gets no tool unless its gated function is in \`functions\`.`,
      );
    const canRepeat = offered.some(({ effect, once }) => effect !== 'read' && !once);
    const own = [this.#waitTool(), ...(canRepeat ? [this.#againTool()] : []), ...this.#planTools()];
    this.tools = [...offered.map((action) => this.#actionTool(action)), ...own];
  }

  /** This run's proposals, as they stand now. */
  async proposals({ signal }: Abortable = {}): Promise<Proposal[]> {
    const proposals = [];
    for (const seen of this.#seen.values())
      proposals.push(seen.final ? seen : await this.#client.get(seen, { signal }));
    return proposals;
  }

  /** This run's plans, as they stand now. */
  plans(options: Abortable = {}): Promise<Plan[]> {
    return this.#plans.latest(options);
  }

  /** Flags wording in a drafted reply that this run's proposals and plans do not bear out. */
  async checkClaims(
    draft: string,
    options: Abortable & { readonly judge?: Judge } = {},
  ): Promise<ClaimReport> {
    const steps = (await this.plans(options)).flatMap(claimedStepsOf);
    const proposals = [...(await this.proposals(options)), ...steps];
    return checkClaims({ draft, proposals, actions: this.actions, judge: options.judge });
  }

  /** A person would be asked to approve something that nobody then performs. */
  #lacksFunction({ name, performedBy }: ActionDescription): boolean {
    return performedBy === 'agent' && !this.#performers.has(name);
  }

  #actionTool({ name, tool = name, description, effect, args: parameters }: ActionDescription): RunTool {
    const read = async (args: JsonObject, { signal }: ToolCall) => {
      const { first, leftMs } = await this.#propose(name, args, { signal });
      return resultOf(await this.#settle(first, leftMs, signal));
    };
    const write = (args: JsonObject, call: ToolCall) => this.#write(name, args, call);
    return {
      name: tool,
      description: description || name,
      parameters,
      call: (args, call = {}) => this.#answer(effect === 'read' ? read : write, args, call),
    };
  }

  #planTools(): RunTool[] {
    const tool = this.#plans.tool();
    const propose = (args: JsonObject, call: ToolCall) =>
      this.#plans.propose(args, { repeats: repeatsOf(this.id, call), signal: call.signal });
    return tool ? [{ ...tool, call: (args, call = {}) => this.#answer(propose, args, call) }] : [];
  }

  #waitTool(): RunTool {
    const wait = async (args: JsonObject, { signal }: ToolCall) => {
      const named = await this.#client.get(idIn(args), { signal });
      const plan = await this.#plans.behind(named, signal);
      if (plan) return this.#plans.wait(plan, signal);
      const latest = await this.#settle(named, this.#waitMs, signal);
      return canStart(latest) && !this.#performers.has(latest.action)
        ? resultWithoutFunction(latest)
        : resultOf(latest);
    };
    return {
      name: WAIT_TOOL,
      description:
        'Wait again for a call that has not run yet or has not finished. This proposes nothing new.',
      parameters: idSchema("The `id` in that call's result."),
      call: (args, call = {}) => this.#answer(wait, args, call),
    };
  }

  #againTool(): RunTool {
    const repeat = async (named: JsonObject, call: ToolCall) => {
      const { signal } = call;
      const earlier = await this.#client.get(idIn(named), { signal });
      const plan = await this.#plans.behind(earlier, signal);
      if (plan) return this.#plans.again(plan, { repeats: repeatsOf(this.id, call, plan.id), signal });
      const { id, status, code, action, args } = earlier.successor ?? earlier;
      if ((status !== 'executed' && !hasFreedTargets({ status, code })) || action === null || args === null)
        throw refusal(
          'not_executed',
          `Only an executed write that is still on record can be made again. This one is ${status}.`,
        );
      if (this.actions.some((listed) => listed.name === action && this.#lacksFunction(listed)))
        throw refusal('unknown_tool', `This run has no tool named ${action}.`);
      return this.#write(action, args, call, id);
    };
    return {
      name: AGAIN_TOOL,
      description:
        'Make an executed write a second time, on purpose. Repeating a call does not do that. Never use this to retry.',
      parameters: idSchema('The `id` in the result of the write that has run.'),
      call: (args, call = {}) => this.#answer(repeat, args, call),
    };
  }

  async #answer(
    work: (args: JsonObject, call: ToolCall) => Promise<ToolResult>,
    args: unknown,
    call: ToolCall,
  ): Promise<ToolResult> {
    if (++this.#callCount > MAX_CALLS_PER_RUN)
      throw new RangeError(`A run takes ${MAX_CALLS_PER_RUN} tool calls. Start one for each task.`);
    try {
      if (!isObject(args)) throw refusal('invalid_arguments', 'The arguments must be a JSON object.');
      return await work(args as JsonObject, call);
    } catch (error) {
      if (error instanceof CountersignError && error.code !== 'aborted') return resultOfFailure(error);
      throw error;
    }
  }

  /** The server decides what a repeat means, so a run that is started again under its id loses nothing. */
  async #write(action: string, args: JsonObject, call: ToolCall, again?: string): Promise<ToolResult> {
    const { signal } = call;
    const repeats = repeatsOf(this.id, call, again);
    const { first, leftMs } = await this.#propose(action, args, { repeats, signal });
    const hadEnded = first.final && !this.actions.some(({ name, once }) => name === action && once);
    return resultOf(await this.#settle(first, leftMs, signal), first.replayed && { canAskAgain: hadEnded });
  }

  #propose(action: string, args: JsonObject, options: Pick<ProposeOptions, 'repeats' | 'signal'>) {
    const { source } = this.#options;
    return proposeWithin(this.#client, action, args, { ...options, source, waitMs: this.#waitMs });
  }

  async #settle(first: Proposal, waitMs: number, signal?: AbortSignal): Promise<Proposal> {
    const isNew = !this.#seen.has(first.id);
    this.#seen.set(first.id, first);
    if (isNew && first.status === 'pending') await this.#options.onPending?.(first);
    const [performer, options] = [this.#performers.get(first.action), { waitMs, signal }];
    let latest = first;
    if (performer) ({ proposal: latest } = await perform(this.#client, performer, first, options));
    else if (!first.final) latest = await this.#client.wait(first, options);
    this.#seen.set(latest.id, latest);
    return latest;
  }
}

/** Fetches the agent's actions, and makes tools of them for one conversation or task. */
export async function startRun<Actions extends object>(
  client: Countersign<Actions>,
  options: RunOptions = {},
): Promise<Run> {
  // A model's arguments have no static type. The server checks them.
  return new Run(client as unknown as Countersign, await client.actions(options), options);
}
