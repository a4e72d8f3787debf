import { hashJson } from '@countersign/core';
import type { Client } from '@modelcontextprotocol/client';
import { untilAborted } from '@countersign/process';
import type { Call } from '../connector.ts';
import { HeldBackError } from '../send-guard.ts';
import { connectClient } from './client.ts';
import { isFromServer } from './failures.ts';
import type { McpCredential, McpSettings } from './schema.ts';

interface Session {
  readonly client: Promise<Client>;
  readonly starting: AbortController;
  users: number;
}

export type Access = 'read' | 'write';

/** One session, and over stdio one process, for each kind of access and credential. Started when needed. */
export class Sessions {
  readonly #settings: McpSettings;
  readonly #folder: string;
  readonly #current = new Map<string, Session>();
  /** Every open session, including those that were replaced but still have a call to finish. */
  readonly #open = new Set<Session>();
  #closed = false;

  constructor(settings: McpSettings, folder: string) {
    this.#settings = settings;
    this.#folder = folder;
  }

  /**
   * Runs `work` on the current session. If it fails, the next call gets a new session, unless the server itself
   * reported the error or a stop held the call back.
   */
  async use<Value>(
    access: Access,
    { credential, signal }: Call<McpCredential>,
    work: (client: Client) => Promise<Value>,
  ): Promise<Value> {
    if (this.#closed) throw new Error('The connection is closed.');
    const id = hashJson([access, credential ?? null]);
    const session = this.#current.get(id) ?? this.#start(id, credential);
    session.users++;
    try {
      const client = await untilAborted(signal, () => session.client);
      return await work(client).catch((error: unknown) => {
        if (!isFromServer(error) && !(signal.reason instanceof HeldBackError)) this.#retire(id, session);
        throw error;
      });
    } finally {
      session.users--;
      // Closing any sooner would cut off a write that another call has under way.
      if (session.users === 0 && this.#current.get(id) !== session) void this.#end(session);
    }
  }

  async close(): Promise<void> {
    this.#closed = true;
    await Promise.all([...this.#open].map((session) => this.#end(session)));
  }

  #start(id: string, credential: McpCredential | undefined): Session {
    const starting = new AbortController();
    const client = connectClient(this.#settings, credential, {
      folder: this.#folder,
      signal: starting.signal,
    });
    const session = { client, starting, users: 0 };
    const onGone = (): void => {
      this.#retire(id, session);
      this.#open.delete(session);
    };
    client.then((connected) => (connected.onclose = onGone), onGone);
    this.#current.set(id, session);
    this.#open.add(session);
    return session;
  }

  #retire(id: string, session: Session): void {
    if (this.#current.get(id) === session) this.#current.delete(id);
  }

  async #end(session: Session): Promise<void> {
    session.starting.abort();
    await session.client.then((client) => client.close()).catch(() => undefined);
    this.#open.delete(session);
  }
}
