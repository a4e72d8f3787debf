import { once, setMaxListeners } from 'node:events';
import { connect as dial, createServer } from 'node:net';
import { InputError } from '@countersign/core';
import { afterAll, beforeAll, beforeEach, describe, expect, it, onTestFinished } from 'vitest';
import { connect } from '../../packages/connectors/src/connection.fixture.ts';
import { hasPostgres, startPostgres } from '../support/postgres-server.ts';

const statements = {
  order: 'SELECT state, seen FROM orders WHERE id = $1; -- by key',
  orders: 'SELECT id FROM orders WHERE id = ANY($1) ORDER BY id',
  refunded: 'SELECT count(*)::int AS count FROM refunds WHERE order_id = $1',
  refund: 'INSERT INTO refunds (order_id, cents) VALUES ($1, $2) RETURNING cents',
  set_state: 'UPDATE orders SET state = $2 WHERE id LIKE $1',
  types: `SELECT 9007199254740993::bigint AS big, 0.10::numeric AS price, 1.5::float8 AS ratio, true AS yes,
    '2026-01-01 01:00:00.123456+01'::timestamptz AS at, '{"a":[1]}'::jsonb AS doc, ARRAY['a,b', null] AS list`,
  inexact: `SELECT '9007199254740993'::jsonb AS doc`,
  twins: 'SELECT 1 AS id, 2 AS id',
  flood: 'SELECT generate_series(1, 100000)',
};
const ORDER = { statement: 'order', params: ['{{ args.id }}'] };
const REFUND = { statement: 'refund', params: ['{{ args.id }}', '{{ args.cents }}'] };
const READER = { user: 'reader', password: 'reader-password' };
const WRITER = { user: 'writer', password: 'writer-password' };

describe.skipIf(!hasPostgres)('the postgres connector (needs PostgreSQL installed)', () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
    await server.sql(`
      CREATE TABLE orders (id text PRIMARY KEY, state text, seen int DEFAULT 0);
      CREATE TABLE refunds (order_id text, cents int CHECK (cents > 0));
      CREATE ROLE reader LOGIN PASSWORD '${READER.password}';
      CREATE ROLE writer LOGIN PASSWORD '${WRITER.password}';
      GRANT SELECT ON orders, refunds TO reader;
      GRANT ALL ON orders, refunds TO writer;
      GRANT CREATE ON SCHEMA public TO writer`);
  });
  afterAll(() => server?.stop());
  beforeEach(() =>
    server.sql(`TRUNCATE orders, refunds; INSERT INTO orders VALUES ('1', 'paid'), ('2', 'paid')`),
  );

  const open = (settings, options) =>
    connect(
      'postgres',
      { url: server.url, statements, ...settings },
      { read: READER, write: WRITER, ...options },
    );
  const refunds = async () => (await server.sql('SELECT cents FROM refunds')).map(({ cents }) => cents);
  const waitingOnLocks = async () => (await server.sql('SELECT 1 FROM pg_locks WHERE NOT granted')).length;

  /** It ends with its test, so that a failed test leaves no lock behind. */
  async function session() {
    const client = await server.connect();
    onTestFinished(() => client.end());
    return client;
  }

  async function refundOf(shop, { id = '1', cents = 5, observe = ORDER, bind = ['state'] } = {}) {
    const order = [{ ...(await shop.observe(observe, { id })), bind }];
    return shop.prepare(REFUND, { id, cents }, { observations: { order } });
  }

  /** Passes traffic to the server, but the first commit of a refund goes to `onCommit`. */
  async function proxy(onCommit) {
    let intercepted = false;
    const listener = createServer((client) => {
      const upstream = dial(server.port, '127.0.0.1');
      let refunding = false;
      for (const socket of [client, upstream]) socket.on('error', () => undefined);
      onTestFinished(() => void upstream.destroy());
      upstream.pipe(client);
      client.on('data', (chunk) => {
        refunding ||= chunk.includes('INSERT INTO refunds');
        if (intercepted || !refunding || !chunk.includes('COMMIT\0')) return upstream.write(chunk);
        intercepted = true;
        onCommit({ client, upstream, pass: () => upstream.write(chunk) });
      });
    });
    await once(listener.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void listener.close());
    return `postgres://127.0.0.1:${listener.address().port}/postgres`;
  }

  it('observes a row, its absence or a list, and takes arguments only as values', async () => {
    const shop = await open();
    expect((await shop.observe(ORDER, { id: '1' })).value).toEqual({ state: 'paid', seen: 0 });
    expect((await shop.observe(ORDER, { id: "' OR true --" })).value).toBeNull();
    const many = { statement: 'orders', params: [['1', '2', '3']], rows: 'many' };
    expect((await shop.read(many)).result).toEqual([{ id: '1' }, { id: '2' }]);
    await expect(shop.observe({ ...many, rows: 'one' })).rejects.toThrow(/more than one row/);
    await expect(shop.observe(ORDER, { id: 'a\0' })).rejects.toThrow(InputError);
  });

  it('keeps every value exact, or refuses the rows', async () => {
    const shop = await open({ max_reply: '1KiB' });
    expect((await shop.observe({ statement: 'types' })).value).toEqual({
      big: '9007199254740993',
      price: '0.10',
      ratio: 1.5,
      yes: true,
      at: '2026-01-01 00:00:00.123456+00',
      doc: { a: [1] },
      list: ['a,b', null],
    });
    await expect(shop.observe({ statement: 'inexact' })).rejects.toThrow(/exactly/);
    await expect(shop.observe({ statement: 'twins' })).rejects.toThrow(/one name/);
    await expect(shop.observe({ statement: 'flood', rows: 'many' })).rejects.toThrow(/max_reply/);
    expect((await shop.read(ORDER, { id: '1' })).outcome).toBe('done');
  });

  it('cannot write while observing or reading, even as a role that may', async () => {
    const shop = await open({}, { read: WRITER });
    await expect(shop.observe(REFUND, { id: '1', cents: 5 })).rejects.toThrow(/read-only/);
    expect(await shop.read(REFUND, { id: '1', cents: 5 })).toMatchObject({ outcome: 'failed' });
    expect(await refunds()).toEqual([]);
  });

  it('writes once for one key, however many send it at once', async () => {
    const shops = [await open(), await open()];
    const prepared = await refundOf(shops[0], {
      observe: { ...ORDER, statement: 'refunded' },
      bind: ['count'],
    });
    expect(prepared).toMatchObject({ conditional: true, idempotentForMs: expect.any(Number) });
    const sends = Array.from({ length: 12 }, (_, index) => shops[index % 2].send(prepared, { key: 'once' }));
    const done = { outcome: 'done', result: { cents: 5 } };
    expect(await Promise.all(sends)).toEqual(Array(12).fill(done));
    expect(await shops[0].confirm(prepared, { key: 'once' })).toEqual(done);
    expect(await refunds()).toEqual([5]);
  });

  it('lets one of several writes against one state through, even where no row can be locked', async () => {
    const shop = await open();
    const prepared = await refundOf(shop, { observe: { ...ORDER, statement: 'refunded' }, bind: ['count'] });
    const answers = await Promise.all([1, 2, 3, 4].map(() => shop.send(prepared)));
    expect(answers.map(({ outcome }) => outcome).sort()).toEqual(['done', 'stale', 'stale', 'stale']);
  });

  it('lets many writes to different rows through at once', async () => {
    await server.sql(`INSERT INTO orders SELECT id, 'paid' FROM generate_series(10, 39) AS id`);
    const shop = await open();
    const ids = Array.from({ length: 30 }, (_, index) => String(10 + index));
    const step = { statement: 'set_state', params: ['{{ args.id }}', 'void'] };
    const answers = await Promise.all(
      ids.map(async (id) => {
        const observations = { order: [await shop.observe(ORDER, { id })] };
        return shop.send(await shop.prepare(step, { id }, { observations }));
      }),
    );
    expect(answers.filter(({ outcome }) => outcome !== 'done')).toEqual([]);
  });

  it('is stale when a bound column moves or an absent row appears, and not for another column', async () => {
    const shop = await open();
    const prepared = [
      await refundOf(shop),
      await refundOf(shop, { id: '2' }),
      await refundOf(shop, { id: '3' }),
    ];
    await server.sql(`UPDATE orders SET seen = 1; UPDATE orders SET state = 'void' WHERE id = '2';
      INSERT INTO orders VALUES ('3', 'paid')`);
    const answers = await Promise.all(prepared.map((refund) => shop.send(refund)));
    expect(answers.map(({ outcome }) => outcome)).toEqual(['done', 'stale', 'stale']);
  });

  it('heeds a precondition as the first release stored it', async () => {
    const shop = await open();
    const prepared = await refundOf(shop);
    await server.sql(`UPDATE orders SET state = 'void'`);
    const { rechecks } = prepared.precondition;
    expect(await shop.send(prepared, { precondition: rechecks })).toMatchObject({ outcome: 'stale' });
  });

  it('waits for an outside change to an observed row that is under way, and is then stale', async () => {
    const shop = await open();
    const prepared = await refundOf(shop);
    const outsider = await session();
    await outsider.query(`BEGIN; UPDATE orders SET state = 'void' WHERE id = '1'`);
    const answer = shop.send(prepared);
    await expect.poll(waitingOnLocks).toBe(1);
    await outsider.query('COMMIT');
    expect(await answer).toMatchObject({ outcome: 'stale' });
    expect(await refunds()).toEqual([]);
  });

  it('rolls back a write that matches no row or too many', async () => {
    const shop = await open();
    const step = { statement: 'set_state', params: ['{{ args.id }}', 'void'] };
    expect(await shop.write(step, { id: '9' })).toMatchObject({ outcome: 'failed', code: 'not_found' });
    expect(await shop.write(step, { id: '%' })).toMatchObject({ outcome: 'failed', code: 'target_refused' });
    expect(await server.sql(`SELECT 1 FROM orders WHERE state = 'void'`)).toEqual([]);
    expect((await shop.write({ ...step, rows: 'many' }, { id: '%' })).result).toEqual({ count: 2, rows: [] });
  });

  it('fails on a broken constraint, a wrong or missing credential, or a server without the TLS asked for', async () => {
    const shop = await open();
    const args = { id: '1', cents: 5 };
    const codes = [
      await shop.write(REFUND, { id: '1', cents: -1 }),
      await shop.write(REFUND, args, { credential: READER }),
      await shop.write(REFUND, args, { credential: { ...WRITER, password: 'wrong' } }),
      await shop.write(REFUND, args, { credential: undefined }),
      await (await open({ tls: true })).write(REFUND, args),
    ].map(({ code }) => code?.replace('target_', ''));
    expect(codes).toEqual(['refused', 'unauthorized', 'unauthorized', 'unreachable', 'unreachable']);
    expect(await refunds()).toEqual([]);
  });

  it('bars a transaction that is still in flight once it has said never', async () => {
    const shop = await open();
    const prepared = await refundOf(shop);
    const outsider = await session();
    await outsider.query('BEGIN; LOCK refunds');
    const answer = shop.send(prepared, { key: 'fenced' });
    await expect.poll(waitingOnLocks).toBe(1);
    expect(await shop.confirm(prepared, { key: 'fenced' })).toEqual({ outcome: 'never' });
    await outsider.query('COMMIT');
    expect(await answer).toMatchObject({ outcome: 'failed' });
    expect(await refunds()).toEqual([]);
  });

  it('does not say never while the commit is on its way', async () => {
    let held;
    const shop = await open({ url: await proxy((commit) => (held = commit)) });
    const prepared = await refundOf(shop);
    const answer = shop.send(prepared, { key: 'late' });
    await expect.poll(() => held).toBeDefined();
    const finding = shop.confirm(prepared, { key: 'late' });
    await expect.poll(waitingOnLocks).toBe(1);
    held.pass();
    expect([(await finding).outcome, (await answer).outcome]).toEqual(['done', 'done']);
  });

  it.each([
    ['the commit', 'failed', [], ({ upstream }) => upstream.destroy()],
    ['the answer to the commit', 'done', [5], ({ pass }) => pass()],
  ])('finds out what happened when %s is lost', async (_lost, outcome, cents, act) => {
    const url = await proxy((commit) => {
      act(commit);
      commit.client.destroy();
    });
    const shop = await open({ url });
    expect(await shop.send(await refundOf(shop))).toMatchObject({ outcome });
    expect(await refunds()).toEqual(cents);
  });

  it.each([
    "WITH v AS (UPDATE orders SET state = 'void' WHERE id LIKE $1) INSERT INTO refunds VALUES ($1, 5)",
    `with recursive "a (b"(id) as materialized (update orders set state = 'void' where id like $1 returning id)
      select count(*) from "a (b";`,
    `WITH note AS (INSERT INTO refunds VALUES ($1, 5)), /* ( /* returning */ ' */ gone AS (
      WITH picked AS (SELECT id FROM orders WHERE id LIKE $1)
      UPDATE orders SET state = 'void' WHERE id IN (SELECT id FROM picked) -- all )
    ), last AS (SELECT ')') SELECT * FROM last`,
  ])('counts each change inside WITH (%#)', async (sql) => {
    const shop = await open({ statements: { sql } });
    const write = (id) => shop.write({ statement: 'sql', params: [id] });
    const voided = async () => (await server.sql(`SELECT id FROM orders WHERE state = 'void'`)).length;
    expect([(await write('%')).code, (await write('9')).code]).toEqual(['target_refused', 'not_found']);
    expect([await voided(), await refunds()]).toEqual([0, []]);
    expect([(await write('1')).outcome, await voided()]).toEqual(['done', 1]);
  });

  it('writes back exactly what it observed, or refuses to observe it', async () => {
    const cases = {
      jsonb: ['[]', '[1, [2, null]]', '"123"', '"{}"', '"null"', 'true', '0.1', '{"a": null}', null],
      json: ['["a"]', '"\\\\"'],
      document: ['[1]', '"a"'],
      'jsonb[]': ['{"[1]","null",NULL}'],
      'text[]': ['{"NULL",NULL,"a\\"b\\\\"," ",""}', '{{a},{b}}', '{}'],
      'int[]': ['[0:1]={1,2}'],
      'bigint[]': ['{9223372036854775807}'],
      'numeric[]': ['{1.10,NaN}'],
      bytea: ['\\x00ff5c'],
      numeric: ['123456789012345678901234567890.000000000000000000010'],
      float8: ['-0', '1e+300', '0.1', '-Infinity'],
      timestamptz: ['2026-03-29 01:30:00.000001+02', 'infinity'],
      interval: ['1 mon -1 day 0.000001 sec'],
    };
    await server.sql('CREATE DOMAIN document AS jsonb');
    const shop = await open({ statements: { get: 'SELECT v FROM cell', set: 'UPDATE cell SET v = $1' } });
    const holding = async (type, text) => {
      await server.sql(
        `DROP TABLE IF EXISTS cell; CREATE TABLE cell (v ${type}); GRANT ALL ON cell TO PUBLIC`,
      );
      return server.sql('INSERT INTO cell VALUES ($1) RETURNING v::text', [text]);
    };
    for (const [type, text] of Object.entries(cases).flatMap(([type, texts]) =>
      texts.map((text) => [type, text]),
    )) {
      const before = await holding(type, text);
      const { value } = await shop.observe({ statement: 'get' });
      const { outcome } = await shop.write(
        { statement: 'set', params: ['{{ args.v }}'] },
        JSON.parse(JSON.stringify(value)),
      );
      expect([type, outcome, await server.sql('SELECT v::text FROM cell')]).toEqual([type, 'done', before]);
    }
    for (const [text, read] of [
      ['null', null],
      ['[9007199254740993]', ['9007199254740993']],
    ]) {
      await holding('jsonb', text);
      await expect(shop.observe({ statement: 'get' })).rejects.toThrow(/Cast it to text/);
      expect((await shop.read({ statement: 'get' })).result).toEqual({ v: read });
    }
    await holding('text', 'a');
    expect((await shop.write({ statement: 'set', params: [['b']] })).message).toMatch(
      /neither an array nor JSON/,
    );
  });

  it("tells the agent why it refused, and no row's values", async () => {
    await server.sql(
      `CREATE FUNCTION guard() RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE 'The books are closed.'; END$$`,
    );
    const more = { cast: 'UPDATE orders SET seen = state::int', guarded: 'SELECT guard()' };
    const shop = await open({ statements: { ...statements, ...more } });
    const answers = [
      await shop.write(REFUND, { id: '1', cents: -1 }),
      await shop.write({ statement: 'cast' }),
      await shop.write({ statement: 'guarded' }),
    ];
    expect(answers.map(({ result }) => result)).toEqual([
      {
        sqlstate: '23514',
        constraint: 'refunds_cents_check',
        reason: expect.stringMatching(/violates check constraint "\w+"$/),
      },
      { sqlstate: '22P02', reason: 'invalid input syntax for type integer' },
      { sqlstate: 'P0001', reason: 'The books are closed.' },
    ]);
  });

  it('holds back a write that waits for a lock or a connection, and can make it later', async () => {
    const shop = await open();
    const prepared = await refundOf(shop);
    const outsider = await session();
    await outsider.query('BEGIN; LOCK refunds');
    const stop = new AbortController();
    setMaxListeners(0, stop.signal);
    const answers = Array.from({ length: 22 }, (_, index) =>
      shop.send(prepared, { key: `held-${index}`, holdBack: stop.signal }),
    );
    await expect.poll(waitingOnLocks).toBe(20);
    stop.abort();
    expect((await Promise.all(answers)).map(({ outcome }) => outcome)).toEqual(Array(22).fill('deferred'));
    await outsider.query('COMMIT');
    expect(await shop.send(prepared, { key: 'held-0' })).toMatchObject({ outcome: 'done' });
    expect(await refunds()).toEqual([5]);
  });

  it('defers a write while conflicts last or no connection is had, and fails it on a database that is not there', async () => {
    await server.sql(`CREATE FUNCTION clash() RETURNS int LANGUAGE plpgsql AS $$BEGIN RAISE deadlock_detected; END$$;
      CREATE ROLE crowded LOGIN PASSWORD 'crowded' CONNECTION LIMIT 0`);
    const step = { statement: 'clash' };
    const settings = { statements: { clash: 'SELECT clash()' } };
    const shop = await open(settings, { timeoutMs: 500 });
    const answers = [
      await shop.write(step),
      await shop.write(step, {}, { credential: { user: 'crowded', password: 'crowded' } }),
      await (await open({ ...settings, url: `${server.url}_missing` })).write(step),
    ];
    expect(answers.map(({ outcome }) => outcome)).toEqual(['deferred', 'deferred', 'failed']);
  });

  it("keeps the environment's values out of a request and its precondition", async () => {
    const order = 'SELECT state FROM ${SCHEMA}.orders WHERE id = $1';
    const refund = 'INSERT INTO ${SCHEMA}.refunds VALUES ($1, $2)';
    const shop = await open({ statements: { order, refund } }, { env: { SCHEMA: 'public' } });
    const prepared = await refundOf(shop);
    expect(prepared).toMatchObject({
      request: { sql: refund },
      precondition: { rechecks: [{ sql: order }] },
    });
    expect(await shop.send(prepared)).toMatchObject({ outcome: 'done' });
  });

  it('uses a records table that was made for it, with the right only to read and insert', async () => {
    await server.sql(`CREATE SCHEMA audit; GRANT USAGE ON SCHEMA audit TO writer;
      CREATE TABLE audit.writes (key text PRIMARY KEY, outcome text NOT NULL, result text);
      GRANT SELECT, INSERT ON audit.writes TO writer`);
    const shop = await open({ records_table: 'audit.writes' });
    const prepared = await refundOf(shop);
    await shop.send(prepared, { key: 'kept' });
    expect(await (await open()).confirm(prepared, { key: 'kept' })).toEqual({ outcome: 'unknown' });
    expect(await server.sql('SELECT key, outcome FROM audit.writes')).toEqual([
      { key: 'kept', outcome: 'done' },
    ]);
  });
});
