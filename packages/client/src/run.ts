import { randomUUID } from 'node:crypto';
import { checkClaims, type ClaimReport, type Judge } from './claims/check.ts';
import type { Countersign } from './client.ts';
import { CountersignError } from './error.ts';
import { isObject } from './json.ts';
import { resultOf, resultOfFailure, WAIT_TOOL, type ToolResult } from './tool-result.ts';
import type { Abortable, ActionDescription, JsonObject, Proposal, Source } from './types.ts';
import { requireAtLeast } from './waiting.ts';
import { hasLapsed, Writes, type CallIdentity, type Write } from './writes.ts';

const DEFAULT_WAIT_MS = 30_000;
const MAX_CALLS_PER_RUN = 10_000;
/** The server's own bound on the proposals of one operation. */
const MAX_REVISIONS = 100;

export interface RunOptions extends Abortable {
  /** Names the conversation or task. Give the same id after a restart, and never to another task. */
  readonly id?: string;
  /** How long a tool call waits for a person before it says "not run yet". By default 30 seconds. */
  readonly waitMs?: number;
  readonly source?: Source;
  /** Called when a proposal of this run is first seen waiting for a person. */
  readonly onPending?: (proposal: Proposal) => void | Promise<void>;
}

export type ToolCall = CallIdentity & Abortable;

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
  readonly #writes: Writes;
  readonly #seen = new Map<string, Proposal>();
  #callCount = 0;

  constructor(client: Countersign, actions: readonly ActionDescription[], options: RunOptions) {
    if (options.id === '') throw new TypeError("A run's id must not be empty.");
    if (actions.some(({ name }) => name === WAIT_TOOL))
      throw new TypeError(`Rename the action ${WAIT_TOOL}: the tool for waiting has that name.`);
    this.id = options.id ?? randomUUID();
    this.actions = actions;
    this.#client = client;
    this.#options = options;
    this.#waitMs = requireAtLeast(0, 'waitMs', options.waitMs ?? DEFAULT_WAIT_MS);
    this.#writes = new Writes(this.id);
    this.tools = [...actions.map((action) => this.#actionTool(action)), this.#waitTool()];
  }

  /** This run's proposals, as they stand now. */
  async proposals({ signal }: Abortable = {}): Promise<Proposal[]> {
    const proposals = [];
    for (const seen of this.#seen.values())
      proposals.push(seen.final ? seen : await this.#client.get(seen, { signal }));
    return proposals;
  }

  /** Flags wording in a drafted reply that this run's proposals do not bear out. */
  async checkClaims(
    draft: string,
    options: Abortable & { readonly judge?: Judge } = {},
  ): Promise<ClaimReport> {
    const proposals = await this.proposals(options);
    return checkClaims({ draft, proposals, actions: this.actions, judge: options.judge });
  }

  #actionTool({ name, description, effect, args: parameters }: ActionDescription): RunTool {
    const { source } = this.#options;
    const read = async (args: JsonObject, { signal }: ToolCall) =>
      resultOf(await this.#settle(await this.#client.propose(name, args, { source, signal }), signal));
    const write = (args: JsonObject, call: ToolCall) => this.#write(name, args, call);
    return {
      name,
      description: description || name,
      parameters,
      call: (args, call = {}) => this.#answer(effect === 'read' ? read : write, args, call),
    };
  }

  #waitTool(): RunTool {
    const wait = async ({ id }: JsonObject, { signal }: ToolCall) => {
      if (typeof id !== 'string' || id === '')
        throw refusal('invalid_arguments', '`id` must name a proposal.');
      return resultOf(await this.#settle(await this.#client.get(id, { signal }), signal));
    };
    return {
      name: WAIT_TOOL,
      description: 'Wait again for a call that has not run yet or has not finished. This starts nothing.',
      parameters: {
        type: 'object',
        properties: { id: { type: 'string', description: "The `id` in that call's result." } },
        required: ['id'],
        additionalProperties: false,
      },
      call: (args, call = {}) => this.#answer(wait, args, call),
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

  async #write(action: string, args: JsonObject, call: ToolCall): Promise<ToolResult> {
    const { signal } = call;
    const { write, isRerun } = this.#writes.find(action, args, call);
    const known = write.proposal;
    const isJoined = known !== undefined && (isRerun || !hasLapsed(known));
    const proposal = isJoined
      ? await this.#client.get(known, { signal })
      : await this.#propose(write, action, args, signal);
    write.proposal = proposal;
    return resultOf(await this.#settle(proposal, signal), isJoined || proposal.replayed);
  }

  /** The key replays whatever it last led to, so what has lapsed is asked for again as a revision. */
  async #propose({ key }: Write, action: string, args: JsonObject, signal?: AbortSignal): Promise<Proposal> {
    let revises: string | undefined;
    for (let count = 1; ; count++) {
      const options = { key, revises, source: this.#options.source, signal };
      const proposal = await this.#client.propose(action, args, options);
      if (!proposal.replayed || !hasLapsed(proposal) || count === MAX_REVISIONS) return proposal;
      revises = (proposal.successor ?? proposal).id;
    }
  }

  async #settle(first: Proposal, signal?: AbortSignal): Promise<Proposal> {
    const isNew = !this.#seen.has(first.id);
    this.#seen.set(first.id, first);
    if (isNew && first.status === 'pending') await this.#options.onPending?.(first);
    const latest = first.final ? first : await this.#client.wait(first, { waitMs: this.#waitMs, signal });
    this.#seen.set(latest.id, latest);
    this.#writes.noteReported(latest);
    return latest;
  }
}

const refusal = (code: string, message: string) => new CountersignError({ code, message, outcome: 'none' });

/** Fetches the agent's actions, and makes tools of them for one conversation or task. */
export async function startRun<Actions extends object>(
  client: Countersign<Actions>,
  options: RunOptions = {},
): Promise<Run> {
  // A model's arguments have no static type. The server checks them.
  return new Run(client as unknown as Countersign, await client.actions(options), options);
}
