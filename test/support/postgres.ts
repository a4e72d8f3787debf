import { randomUUID } from 'node:crypto';
import { prepareStore } from '../../packages/host/src/postgres.ts';

export const newSchema = () => `test_${randomUUID().slice(0, 8)}`;

/** `hosts` is `HOST:PORT`, or several of those with commas between. */
export const urlFor = (hosts, role, schema) =>
  `postgres://${role}:${role}-password@${hosts}/postgres?schema=${schema}`;

/** Makes the tables of a new log, and gives the URL of a role that can neither change nor delete its events. */
export async function newPostgresLog(hosts, schema = newSchema()) {
  await prepareStore({ config: '', store: urlFor(hosts, 'owner', schema) }, 'service');
  return urlFor(hosts, 'service', schema);
}
