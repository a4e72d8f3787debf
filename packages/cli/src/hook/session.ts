import { readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { ApiError, callApi, type ApiCall } from './api.ts';
import { fingerprintOf, versionsKeyedBy, type VersionOf } from './fields.ts';
import { Notes } from './notes.ts';
import { ifPresent, writePrivately } from './own-files.ts';

const DAY_MS = 24 * 60 * 60 * 1000;
const HANDOFF_DAYS = 7;

interface Handoff {
  readonly token: string;
  readonly expiresAt: string;
}

export interface SessionOptions {
  readonly url: string;
  /** The agent's own token, which can only make handoffs. */
  readonly token: string;
  readonly ownFolder: string;
  readonly context: { readonly session: string; readonly project: string };
}

/** One conversation of an agent. It is a task of its own, with a handoff whose context names it and its project. */
export class Session {
  readonly url: string;
  readonly notes: Notes;
  readonly versionOf: VersionOf;
  readonly #options: SessionOptions;
  readonly #allSessions: string;
  readonly #folder: string;

  constructor(options: SessionOptions) {
    this.url = options.url;
    this.versionOf = versionsKeyedBy(options.token);
    this.#options = options;
    this.#allSessions = join(options.ownFolder, 'hooks', 'sessions');
    this.#folder = join(this.#allSessions, fingerprintOf([options.url, options.token, options.context]));
    this.notes = new Notes(this.#folder);
  }

  async call<Reply>(path: string, call: ApiCall): Promise<Reply> {
    const kept = ifPresent(() => JSON.parse(readFileSync(join(this.#folder, 'handoff'), 'utf8')) as Handoff);
    // A proposal must not outlive the handoff that made it.
    if (kept && Date.parse(kept.expiresAt) - Date.now() > DAY_MS) {
      try {
        return await callApi<Reply>(this.url, kept.token, path, call);
      } catch (error) {
        if (!(error instanceof ApiError && error.status === 401)) throw error;
      }
    }
    return callApi<Reply>(this.url, await this.#handOff(call.signal), path, call);
  }

  async #handOff(signal?: AbortSignal): Promise<string> {
    const { token, context } = this.#options;
    const body = { context, ttl: `${HANDOFF_DAYS}d` };
    const handoff = await callApi<Partial<Handoff>>(this.url, token, 'handoffs', { body, signal });
    if (typeof handoff.token !== 'string') throw new Error(`${this.url} did not answer as Countersign does.`);
    writePrivately(join(this.#folder, 'handoff'), JSON.stringify(handoff));
    this.#forgetOldSessions();
    return handoff.token;
  }

  #forgetOldSessions(): void {
    for (const name of readdirSync(this.#allSessions)) {
      const folder = join(this.#allSessions, name);
      const usedAtMs = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Infinity;
      if (usedAtMs < Date.now() - HANDOFF_DAYS * DAY_MS) rmSync(folder, { recursive: true, force: true });
    }
  }
}
