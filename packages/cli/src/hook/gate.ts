import { randomBytes } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { ProposalView } from '@countersign/http';
import type { Agent, Answer, ToolCall } from './agents/agent.ts';
import { ApiError, mayPass, type ApiCall } from './api.ts';
import { fingerprintOf, type Fields } from './fields.ts';
import { markOfRepeat, marksOfRun } from './marks.ts';
import { isLeftWaiting, type FiledNote } from './notes.ts';
import type { Surroundings } from './paths.ts';
import { codeOf, Refusal } from './refusal.ts';
import { noteFile, reportEnd, withdraw } from './report.ts';
import {
  effectOf,
  filesOf,
  hasMoved,
  readsOnlyProject,
  requestFor,
  requestNow,
  type Request,
} from './request.ts';
import { describeEdit, inputFor } from './reviewer-edit.ts';
import type { Session } from './session.ts';
import { EDITED_MASKS, editedInstead, ended, ranEdited, SKIPPED_HIDDEN, stillWaiting } from './words.ts';

/** Under the idle time-out of common proxies. */
const MAX_HOLD_SECONDS = 25;
/** Policy gets this long even when nobody is to be waited for. */
const POLICY_SECONDS = 10;
const RETRY_MS = 250;
/** What the server takes, less room for the rest of a start. */
const MAX_BODY_BYTES = 4 * 1024 * 1024 - 1024;

export interface Gating {
  readonly agent: Agent;
  readonly call: ToolCall;
  readonly session: Session;
  readonly surroundings: Surroundings;
  readonly waitSeconds: number;
  /** Aborted when the agent gives up on the call. */
  readonly signal: AbortSignal;
  /** Throws if the agent has gone, so that nothing is recorded as started which nobody will run. */
  readonly requireListener: () => void;
}

const randomName = () => randomBytes(8).toString('hex');

const latestOf = (view: ProposalView): ProposalView => view.successor ?? view;

/** One call on its way from the event before it to the answer. */
class Gate {
  readonly #gating: Gating;
  readonly #deadlineMs: number;
  #note: FiledNote | undefined;

  constructor(gating: Gating) {
    this.#gating = gating;
    this.#deadlineMs = performance.now() + gating.waitSeconds * 1000;
  }

  async answer(): Promise<Answer> {
    const { agent, call, session, surroundings, signal } = this.#gating;
    try {
      const request = requestFor(agent, call, surroundings);
      return await this.#follow((await this.#rejoin(request)) ?? (await this.#propose(request)), request);
    } catch (error) {
      if (signal.aborted || error instanceof Refusal || codeOf(error) === 'EPIPE') await this.#withdraw();
      throw error;
    } finally {
      if (this.#note) session.notes.move(this.#note, 'waiting');
    }
  }

  async #follow(first: ProposalView, request: Request): Promise<Answer> {
    const hasToWait = first.status !== 'approved' && !first.final;
    const view = hasToWait ? await this.#awaitDecision(first) : first;
    if (view.final) return this.#end(ended(view));
    if (view.status !== 'approved') return stillWaiting(view, this.#gating.session.url);
    if (hasToWait) this.#gating.requireListener();
    return this.#start(view, request);
  }

  #ask<Reply = ProposalView>(path: string, call: ApiCall = {}): Promise<Reply> {
    return this.#gating.session.call<Reply>(path, { signal: this.#gating.signal, ...call });
  }

  /** The proposal of an earlier call that was told to wait, unless time or a change has ended it. */
  async #rejoin(request: Request): Promise<ProposalView | undefined> {
    const { call, session } = this.#gating;
    const marks = [markOfRepeat(call, request.action), effectOf(request)];
    this.#note = session.notes.take(session.notes.list().filter(isLeftWaiting), marks, `held-${process.pid}`);
    if (!this.#note) return undefined;
    const view = await this.#ask(`proposals/${this.#note.id}`).then(latestOf, (error: unknown) => {
      if (error instanceof ApiError && error.status === 404) return undefined;
      throw error;
    });
    if (view && ['proposed', 'pending', 'approved', 'rejected'].includes(view.status)) return view;
    this.#end(undefined);
    return undefined;
  }

  async #propose(request: Request): Promise<ProposalView> {
    const { call, session } = this.#gating;
    const key = randomName();
    const body = { action: request.action, key, args: { call: key, ...request.args } };
    if (Buffer.byteLength(JSON.stringify(body)) > MAX_BODY_BYTES)
      throw new Refusal('It is too large to review, at over 4 MiB. Make it in smaller steps.');
    // Not given up on a signal, or a proposal could be left that we know nothing of.
    const view = await this.#ask('proposals', { body, waitSeconds: POLICY_SECONDS, signal: undefined });
    if (typeof view.id !== 'string') throw new Error(`${session.url} did not answer as Countersign does.`);
    const marks = [markOfRepeat(call, request.action), effectOf(request)];
    const note = {
      id: view.id,
      marks,
      action: request.action,
      isSubagent: call.isSubagent,
      timeMs: Date.now(),
    };
    this.#note = session.notes.write(note, `held-${process.pid}`);
    return view;
  }

  /** Outlasts a restart of the server. */
  async #awaitDecision(first: ProposalView): Promise<ProposalView> {
    let [view, outage]: [ProposalView, Error?] = [first];
    while (!view.final && view.status !== 'approved' && performance.now() < this.#deadlineMs) {
      const leftSeconds = Math.ceil((this.#deadlineMs - performance.now()) / 1000);
      const askedAtMs = performance.now();
      try {
        const waitSeconds = Math.min(leftSeconds, MAX_HOLD_SECONDS);
        [view, outage] = [latestOf(await this.#ask(`proposals/${view.id}`, { waitSeconds })), undefined];
      } catch (error) {
        if (!mayPass(error)) throw error;
        outage = error as Error;
      }
      const isOpen = !view.final && view.status !== 'approved';
      if (isOpen && performance.now() - askedAtMs < RETRY_MS) await pause(RETRY_MS);
    }
    if (outage) throw outage;
    return view;
  }

  async #start(view: ProposalView, asked: Request): Promise<Answer> {
    const { agent, call, session, surroundings } = this.#gating;
    const approved: Request = { action: asked.action, args: view.args as Fields };
    const note = this.#note as FiledNote;
    const files = filesOf(approved).map((file) => noteFile(file, session.versionOf));
    const isEdited = view.revises !== undefined && effectOf(approved) !== effectOf(asked);
    if (isEdited && filesOf(approved).some((file) => file.after_version !== undefined))
      throw new Refusal(EDITED_MASKS);
    const input = isEdited ? inputFor(approved, agent, call, surroundings) : undefined;
    if (isEdited && !input && !hasMoved(approved, session.versionOf)) {
      this.#note = session.notes.write({ ...note, marks: [...note.marks, effectOf(approved)] }, note.stage);
      return editedInstead(view.id, describeEdit(approved));
    }
    const running = { ...call, input: input ?? call.input };
    const now = requestNow(approved, session.versionOf, () => requestFor(agent, running, surroundings));
    const refused = await this.#claim(view, now.args);
    // A budget or a standing approval was used up meanwhile, so people are asked.
    if (refused?.status === 'pending') return this.#follow(refused, asked);
    if (refused?.final === false) return stillWaiting(refused, session.url);
    if (refused) return this.#end(ended(refused));
    if (fingerprintOf(now) !== fingerprintOf(approved))
      throw new Error('The call is not the one that was approved.');
    // What was approved names no hidden file, so the search must show none.
    const narrowed = readsOnlyProject(approved)
      ? agent.inputToSkipHidden?.(call.tool, running.input)
      : undefined;
    const forModel = input ? ranEdited(describeEdit(approved)) : narrowed && SKIPPED_HIDDEN;
    const marks = [...marksOfRun(running), ...marksOfRun(call)];
    session.notes.write({ ...note, id: view.id, marks, files, forModel, timeMs: Date.now() }, 'started');
    if (this.#gating.signal.aborted)
      await reportEnd(session, running, { output: 'The agent stopped waiting.', refused: true });
    // Tools such as a question to the user work through the agent's own prompt.
    return this.#end({
      kind: 'allow',
      skipsPrompt: asked.action !== 'housekeeping',
      input: narrowed ?? input,
    });
  }

  /** Uses up the approval. If that is refused, gives the proposal as it now is. */
  async #claim({ id, digest }: ProposalView, args: Fields): Promise<ProposalView | undefined> {
    const body = { digest, claim: randomName() + randomName(), args };
    const untilMs = Math.max(this.#deadlineMs, performance.now() + 4 * RETRY_MS);
    for (;;) {
      this.#gating.signal.throwIfAborted();
      try {
        const { leaseUntil } = await this.#ask<Fields>(`proposals/${id}/start`, { body, signal: undefined });
        if (typeof leaseUntil !== 'string') throw new Error('Countersign did not confirm the start.');
        return undefined;
      } catch (error) {
        const { proposal, code } = error as Partial<ApiError>;
        if (proposal && code !== 'target_busy') return latestOf(proposal);
        if (!(proposal ?? mayPass(error)) || performance.now() > untilMs) throw error;
        await pause(RETRY_MS);
      }
    }
  }

  #end<Value>(value: Value): Value {
    if (this.#note) this.#gating.session.notes.remove(this.#note);
    this.#note = undefined;
    return value;
  }

  /** Nobody should be asked about a call that will not be made. If this fails, the end of the session tries again. */
  async #withdraw(): Promise<void> {
    if (this.#note) await withdraw(this.#gating.session, this.#note).catch(() => undefined);
  }
}

export const gate = (gating: Gating): Promise<Answer> => new Gate(gating).answer();
