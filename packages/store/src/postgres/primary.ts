import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ClientBase, Pool } from 'pg';
import type { Address, Host } from './address.ts';
import { describeFailure, PostgresError } from './failures.ts';

const CONNECT_TIMEOUT_MS = 3000;
/** Once one host says that it is the primary, a second one has this long to show that it replaced the first. */
const RIVAL_WAIT_MS = 250;
const IDLE_CONNECTION_MS = 60_000;
const GOODBYE_MS = 1000;

const FACTS = {
  text: `SELECT pg_is_in_recovery() AS "isStandby", pg_backend_pid() AS pid, current_setting('server_encoding') AS encoding,
    current_setting('server_version_num')::int / 10000 AS version`,
  query_timeout: CONNECT_TIMEOUT_MS,
};
const TIMELINE = {
  text: 'SELECT left(pg_walfile_name(pg_current_wal_lsn()), 8) AS timeline',
  query_timeout: CONNECT_TIMEOUT_MS,
};
const OLDEST_VERSION = 13;

interface Facts {
  readonly isStandby: boolean;
  readonly pid: number;
  readonly encoding: string;
  readonly version: number;
}

export interface HostOptions {
  readonly connectionCount: number;
  readonly acceptsStandby: boolean;
}

/** Our connections to one host. */
export class HostPool {
  readonly pool: Pool;
  /** A pooler such as PgBouncer may give each statement another session, so none can listen. */
  isBehindPooler = false;
  private readonly sockets = new Set<Socket>();

  constructor(
    PoolClass: typeof Pool,
    { user, password, database }: Address,
    readonly host: Host,
    private readonly options: HostOptions,
  ) {
    const config = {
      ...{ host: host.host, port: host.port, ssl: host.ssl, user, password, database },
      application_name: 'countersign',
      client_encoding: 'UTF8',
      enableChannelBinding: true,
      max: options.connectionCount,
      connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
      idleTimeoutMillis: IDLE_CONNECTION_MS,
      stream: () => this.newSocket(),
      onConnect: (client: ClientBase) => this.check(client),
    };
    this.pool = new PoolClass(config);
    // A broken connection also fails the statement that uses it, which is where it is dealt with.
    this.pool.on('error', () => undefined).on('connect', (client) => client.on('error', () => undefined));
  }

  private newSocket(): Socket {
    const socket = new Socket().once('close', () => this.sockets.delete(socket));
    this.sockets.add(socket);
    return socket;
  }

  private async check(client: ClientBase): Promise<void> {
    const { isStandby, pid, encoding, version } = (await client.query<Facts>(FACTS)).rows[0] as Facts;
    const fault = (what: string, isRefusal = true) =>
      new PostgresError(`PostgreSQL at ${this.host.name} ${what}.`, undefined, isRefusal);
    if (version < OLDEST_VERSION)
      throw fault(`is version ${version}, and must be ${OLDEST_VERSION} or later`);
    if (encoding !== 'UTF8')
      throw fault(`keeps this database in ${encoding}. Create one with ENCODING 'UTF8'`);
    // It may lack the latest stop or revocation.
    if (isStandby && !this.options.acceptsStandby) throw fault('is a standby, not the primary', false);
    // A pooler makes up the process id that it gives a client.
    this.isBehindPooler = pid !== (client as ClientBase & { processID: number }).processID;
  }

  /** Fails every statement that is under way. A silent host would never answer a goodbye. */
  drop(): void {
    if (!this.pool.ending) void this.pool.end();
    for (const socket of this.sockets) socket.destroy();
  }

  async close(): Promise<void> {
    if (!this.pool.ending)
      await Promise.race([this.pool.end(), sleep(GOODBYE_MS, undefined, { ref: false })]);
    this.drop();
  }
}

/** Each promotion begins a later timeline. A server that does not tell its own sorts first. */
async function timelineOf({ pool }: HostPool, isNeeded: boolean): Promise<string> {
  (await pool.connect()).release();
  const answer = isNeeded
    ? await pool.query<{ timeline: string }>(TIMELINE).catch(() => undefined)
    : undefined;
  return answer?.rows[0]?.timeline ?? '';
}

/** Asks all the hosts at once, so that a silent one costs no time. If two claim to be the primary, the later one is. */
export async function findPrimary(address: Address, options: HostOptions): Promise<HostPool> {
  const { default: pg } = await import('pg');
  const candidates = address.hosts.map((host) => new HostPool(pg.Pool, address, host, options));
  const failures: PostgresError[] = [];
  let best: { readonly candidate: HostPool; readonly timeline: string } | undefined;
  const asking = candidates.map(async (candidate) => {
    try {
      const timeline = await timelineOf(candidate, candidates.length > 1);
      if (!best || timeline > best.timeline) best = { candidate, timeline };
    } catch (error) {
      failures.push(describeFailure(candidate.host.name, error));
      throw error;
    }
  });
  const waitForRivals = () => sleep(RIVAL_WAIT_MS, undefined, { ref: false });
  await Promise.race([Promise.allSettled(asking), Promise.any(asking).then(waitForRivals, () => undefined)]);
  for (const candidate of candidates) if (candidate !== best?.candidate) candidate.drop();
  if (best) return best.candidate;
  const message = failures.map((failure) => failure.message).join(' ');
  throw new PostgresError(
    message,
    undefined,
    failures.some(({ isRefusal }) => isRefusal),
  );
}
