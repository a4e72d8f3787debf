import { hashJson } from '@countersign/core';
import { untilAborted } from '@countersign/process';
import type { Client, Tool } from '@modelcontextprotocol/client';
import type { Access as ServerAccess } from '../access/access.ts';
import { HeldBackError } from '../send-guard.ts';
import { isFromServer } from './failures.ts';
import type { McpCredential } from './schema.ts';
import { Session, type Connect } from './session.ts';

export type Access = 'read' | 'write';

interface Use {
  readonly access: Access;
  readonly credential: McpCredential | undefined;
  readonly signal: AbortSignal;
  readonly timeoutMs: number;
  readonly connect: Connect;
}

/**
 * Reads and writes that present the same secrets share a session, or a read would not see what a write has left in the
 * server's memory. Any other kind of credential may stand for two identities, although it is written the same.
 */
function sessionIdOf({ access, credential = {} }: Use): string {
  const { env = {}, headers = {}, ...others } = credential;
  return hashJson([env, headers, Object.keys(others).length > 0 ? [access, others] : null]);
}

const byServer = new Map<string | symbol, Sessions>();

/** The sessions with one server, started when needed. */
export class Sessions {
  /** The sockets and tokens of a server that is reached over HTTP. They last as long as its sessions. */
  readonly accesses: Readonly<Record<Access, ServerAccess>>;
  readonly #serverId: string | symbol;
  readonly #latestIds = new Map<Access, string>();
  readonly #current = new Map<string, Session>();
  /** Every open session, including those that were replaced but still have a call to finish. */
  readonly #open = new Set<Session>();
  #holders = 0;

  private constructor(serverId: string | symbol, open: (access: Access) => ServerAccess) {
    this.accesses = { read: open('read'), write: open('write') };
    this.#serverId = serverId;
  }

  /**
   * The services of one process, and a configuration and its edits, each open a connection of their own. They share
   * its sessions, so that all see one server. Each must call `release` once.
   */
  static hold(serverId: string | symbol, open: (access: Access) => ServerAccess): Sessions {
    const sessions = byServer.get(serverId) ?? new Sessions(serverId, open);
    byServer.set(serverId, sessions);
    sessions.#holders++;
    return sessions;
  }

  async release(): Promise<void> {
    if (--this.#holders > 0) return;
    byServer.delete(this.#serverId);
    await Promise.all([...this.#open].map((session) => this.#end(session)));
    await Promise.all(Object.values(this.accesses).map((access) => access.close()));
  }

  /**
   * Hands `work` the tools as they are defined now. Listing has no effect and shows whether the session lives, so if
   * that fails it is tried once more, on a new session. `work` is never repeated.
   */
  async withTools<Value>(
    use: Use,
    work: (tools: readonly Tool[], client: Client) => Value | Promise<Value>,
    mayRetry = true,
  ): Promise<Value> {
    if (this.#holders === 0) throw new Error('The connection is closed.');
    const { signal, timeoutMs } = use;
    const id = sessionIdOf(use);
    this.#retireReplaced(use.access, id);
    const session = this.#current.get(id) ?? this.#start(id, use.connect);
    const probe = () => void session.probe();
    let overdue: NodeJS.Timeout | undefined;
    session.users++;
    try {
      const client = await untilAborted(signal, () => session.client);
      overdue = setTimeout(probe, timeoutMs);
      const tools = await session.listTools(client, signal).catch((error: unknown) => {
        if (signal.aborted || isFromServer(error)) throw error;
        this.#retire(id, session);
        if (!mayRetry) throw error;
      });
      if (tools) return await work(tools, client);
    } catch (error) {
      // The caller has stopped waiting, but the server may still be busy with its call.
      if (overdue && signal.aborted && !(signal.reason instanceof HeldBackError)) probe();
      throw error;
    } finally {
      clearTimeout(overdue);
      session.users--;
      this.#endIfUnused(id, session);
    }
    return this.withTools(use, work, false);
  }

  #start(id: string, connect: Connect): Session {
    const session: Session = new Session(connect, () => {
      this.#retire(id, session);
      this.#endIfUnused(id, session);
    });
    const onGone = (): void => {
      this.#retire(id, session);
      this.#open.delete(session);
    };
    session.client.then((connected) => (connected.onclose = onGone), onGone);
    this.#current.set(id, session);
    this.#open.add(session);
    return session;
  }

  /** Once a secret has been rotated, the session that presents the old one has no further use. */
  #retireReplaced(access: Access, id: string): void {
    const replacedId = this.#latestIds.get(access) ?? id;
    this.#latestIds.set(access, id);
    const session = this.#current.get(replacedId);
    if (!session || [...this.#latestIds.values()].includes(replacedId)) return;
    this.#retire(replacedId, session);
    this.#endIfUnused(replacedId, session);
  }

  #retire(id: string, session: Session): void {
    if (this.#current.get(id) === session) this.#current.delete(id);
  }

  /** Closing any sooner would cut off a write that another call has under way. */
  #endIfUnused(id: string, session: Session): void {
    if (session.users === 0 && this.#current.get(id) !== session) void this.#end(session);
  }

  async #end(session: Session): Promise<void> {
    await session.close();
    this.#open.delete(session);
  }
}
