import { openPostgresStore } from '@countersign/store';
import pg from 'pg';
import { describe, inject, onTestFinished } from 'vitest';
import { ADMIN, hasPostgres } from '../support/postgres-server.ts';
import { newPostgresLog, newSchema, urlFor } from '../support/postgres.ts';

export function describeOnPostgres(title, define, lack = hasPostgres ? undefined : "PostgreSQL's server") {
  describe.skipIf(lack)(lack ? `${title} (skipped: it needs ${lack})` : title, define);
}

export const hostsOf = (...servers) => servers.map(({ host, port }) => `${host}:${port}`).join();

export async function openStore(url, options?) {
  const store = await openPostgresStore(url, options);
  onTestFinished(() => store.close());
  return store;
}

/** Runs SQL in a session of its own. */
export async function sqlAs(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return client
    .query(text)
    .then(({ rows }) => rows)
    .finally(() => client.end());
}

/** A new log on the server that the project shares. `sql` acts as the superuser. */
export async function newLog(hosts = inject('postgres')) {
  const schema = newSchema();
  return {
    schema,
    url: await newPostgresLog(hosts, schema),
    urlFor: (role) => urlFor(hosts, role, schema),
    sql: (text) => sqlAs(urlFor(hosts, ADMIN.user, schema), text.replaceAll('countersign.', `${schema}.`)),
  };
}
