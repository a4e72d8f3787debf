import { setMaxListeners } from 'node:events';
import { untilAborted } from '@countersign/process';
import type { Client, Tool } from '@modelcontextprotocol/client';
import { isFromServer } from './failures.ts';
import { currentTools } from './tool-list.ts';

/** How long a server gets to show that it still answers, once one of its calls is overdue. */
const PROBE_MS = 3000;

export type Connect = (signal: AbortSignal) => Promise<Client>;

/** One session with a server, and over stdio one process. It may hold state, so it is given up only when it is broken. */
export class Session {
  readonly client: Promise<Client>;
  users = 0;
  readonly #starting = new AbortController();
  readonly #stuck = new AbortController();
  readonly #onStuck: () => void;
  #isProbing = false;

  constructor(connect: Connect, onStuck: () => void) {
    this.client = connect(this.#starting.signal);
    this.#onStuck = onStuck;
    // Every listing listens.
    setMaxListeners(0, this.#stuck.signal);
  }

  /** Fails at once if the server turns out to be stuck, so that the caller still has time for another session. */
  listTools(client: Client, signal: AbortSignal): Promise<Tool[]> {
    return untilAborted(this.#stuck.signal, () => currentTools(client, signal));
  }

  /** A server that works on one call at a time is stuck behind one that hangs. Any other goes on serving. */
  async probe(): Promise<void> {
    if (this.#isProbing) return;
    this.#isProbing = true;
    try {
      await currentTools(await this.client, AbortSignal.timeout(PROBE_MS));
    } catch (error) {
      if (isFromServer(error)) return;
      this.#onStuck();
      this.#stuck.abort();
    } finally {
      this.#isProbing = false;
    }
  }

  async close(): Promise<void> {
    this.#starting.abort();
    await this.client.then((client) => client.close()).catch(() => undefined);
  }
}
