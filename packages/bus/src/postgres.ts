import { randomUUID } from 'node:crypto';
import { messageOf } from '@countersign/core';
import { allOf, startLoop, withDeadline, type Logger } from '@countersign/process';
import { createInProcessBus } from './in-process.ts';
import type { Bus, Message, Subscription } from './port.ts';

const HEARTBEAT_MS = 1000;
/** A member that has been silent for this long gets no more messages. The sweep repeats those that it did get. */
const SILENCE = "interval '4 seconds'";
const RETRY_PAUSE_MS = 500;
const LEAVE_MS = 1000;

/** A crash or a fail-over empties both tables. That costs only some wakes, and saves a flush for each. */
export const BUS_TABLES = {
  name: 'bus',
  migrations: [
    `CREATE UNLOGGED TABLE countersign.bus_members (
       id text PRIMARY KEY, process text NOT NULL, topic text NOT NULL, group_name text NOT NULL, heard_at timestamptz NOT NULL
     );
     CREATE UNLOGGED TABLE countersign.bus_messages (
       place bigint GENERATED ALWAYS AS IDENTITY, process text NOT NULL, member text NOT NULL, body text NOT NULL
     );
     CREATE INDEX ON countersign.bus_messages (process)`,
  ],
  grants: [{ rights: 'SELECT, INSERT, UPDATE, DELETE ON countersign.bus_members, countersign.bus_messages' }],
};

/** In each group, the member whose id hashes lowest with the key. A key then moves only if its member comes or goes. */
const SEND = `
  WITH sent AS (
    INSERT INTO countersign.bus_messages (process, member, body)
    SELECT chosen.process, chosen.id, given.body
    FROM unnest($1::text[], $2::text[], $3::text[]) WITH ORDINALITY AS given (topic, key, body, place), LATERAL (
      SELECT DISTINCT ON (group_name) id, process FROM countersign.bus_members
      WHERE topic = given.topic AND heard_at > now() - ${SILENCE}
      ORDER BY group_name, sha256(convert_to(id || given.key, 'UTF8'))
    ) AS chosen
    ORDER BY given.place RETURNING process
  )
  SELECT pg_notify($4, process) FROM sent GROUP BY process`;

const TAKE = `
  WITH taken AS (DELETE FROM countersign.bus_messages WHERE process = $1 RETURNING place, member, body)
  SELECT member, body FROM taken ORDER BY place`;

const HEARTBEAT = `
  WITH gone AS (DELETE FROM countersign.bus_members WHERE process <> $1 AND heard_at < now() - interval '1 minute'),
  unread AS (DELETE FROM countersign.bus_messages WHERE process NOT IN (SELECT process FROM countersign.bus_members))
  INSERT INTO countersign.bus_members
  SELECT id, $1, topic, group_name, now() FROM unnest($2::text[], $3::text[], $4::text[]) AS ours (id, topic, group_name)
  ON CONFLICT (id) DO UPDATE SET heard_at = now()`;

/** What the bus uses of the PostgreSQL store's connections. */
interface Database {
  query<Row extends unknown[]>(sql: string, values: readonly unknown[]): Promise<Row[]>;
  readonly announcements: {
    readonly channel: string;
    waiterFor(subject: string): {
      wait(hadNews: boolean, signal: AbortSignal): Promise<unknown>;
      end(): void;
    };
  };
}

/**
 * Wakes services through the log's own database, with no broker. Each topic wakes one service, so a process that runs
 * that service keeps the message: it has the operation in memory already. Any other message is put in a table for one
 * of the processes that do, and announced with `NOTIFY`.
 */
export function createPostgresBus(database: Database, logger: Logger): Bus {
  const { announcements } = database;
  const process = randomUUID();
  const members = new Map<string, Subscription>();
  const onHandlerError = (error: unknown) => logger.error({ err: error }, 'A message could not be handled.');
  const local = createInProcessBus(onHandlerError);
  let fault: string | undefined;
  let lastSend: Promise<unknown> = Promise.resolve();
  /** Messages gather here while a send is under way. One send at a time keeps them in order. */
  let next: { readonly messages: Message[]; readonly sent: Promise<unknown> } | undefined;
  let running: ReturnType<typeof allOf> | undefined;

  function send(messages: readonly Message[]): Promise<unknown> {
    next = undefined;
    const [topics, keys] = [messages.map(({ topic }) => topic), messages.map(({ key }) => key)];
    return database.query(SEND, [
      topics,
      keys,
      messages.map((message) => JSON.stringify(message)),
      announcements.channel,
    ]);
  }

  function sendSoon(message: Message): Promise<unknown> {
    if (!next) {
      const messages: Message[] = [];
      next = { messages, sent: lastSend.then(() => send(messages)) };
      lastSend = next.sent.catch(() => undefined);
    }
    next.messages.push(message);
    return next.sent;
  }

  async function beat(): Promise<void> {
    const all = [...members.values()];
    try {
      await database.query(HEARTBEAT, [
        process,
        [...members.keys()],
        all.map(({ topic }) => topic),
        all.map(({ group }) => group),
      ]);
      fault = undefined;
    } catch (error) {
      fault = messageOf(error);
      throw error;
    }
  }

  async function receive(signal: AbortSignal): Promise<void> {
    const waiter = announcements.waiterFor(process);
    try {
      while (!signal.aborted) {
        const taken = await database.query<[member: string, body: string]>(TAKE, [process]);
        for (const [member, body] of taken) {
          try {
            members.get(member)?.onMessage(JSON.parse(body) as Message);
          } catch (error) {
            onHandlerError(error);
          }
        }
        await waiter.wait(taken.length > 0, signal);
      }
    } finally {
      waiter.end();
    }
  }

  const isServedHere = ({ topic }: Message) => [...members.values()].some((member) => member.topic === topic);
  return {
    kind: 'postgres',
    async publish(messages) {
      await Promise.all(
        messages.map((message) => (isServedHere(message) ? local.publish([message]) : sendSoon(message))),
      );
    },
    async subscribe(subscription) {
      members.set(randomUUID(), subscription);
      await local.subscribe(subscription);
      await beat();
      running ??= allOf(
        startLoop({ name: 'Staying on the bus', pauseMs: HEARTBEAT_MS, logger }, beat),
        startLoop({ name: 'Taking messages', pauseMs: RETRY_PAUSE_MS, logger }, receive),
      );
    },
    reasonUnavailable: () => Promise.resolve(fault),
    async close() {
      await local.close();
      // During an outage the members are simply forgotten later.
      await withDeadline(LEAVE_MS, async () => {
        await Promise.all([running?.stop(), lastSend]);
        await database.query('DELETE FROM countersign.bus_members WHERE process = $1', [process]);
      }).catch(() => undefined);
    },
  };
}
