import { existsSync } from 'node:fs';
import { InputError } from '@countersign/core';
import { openEventStoreDb } from './eventstoredb/store.ts';
import type { EventStore, StoreOptions } from './port.ts';
import { openPostgresStore } from './postgres/store.ts';
import { openSqliteStore, openSqliteStoreToRead } from './sqlite/store.ts';

/** The stores that run as servers, by the scheme of their URL. Each loads its client only when it is opened. */
const SERVER_STORES = new Map<string, (url: string, options: StoreOptions) => Promise<EventStore>>([
  ['postgres', openPostgresStore],
  ['postgresql', openPostgresStore],
  ['esdb', openEventStoreDb],
  ['esdb+discover', openEventStoreDb],
]);

/** Such as `postgres:/host` or `host=db password=…`. A new file of that name would be an empty log. */
const MISTYPED_SERVER = /^\W*(\w+\s*=|postgres(ql)?:|esdb[:+])|^[^/]*:[^/]*@/i;

const schemeOf = (location: string): string => /^(.*?):\/\//s.exec(location)?.[1] ?? '';

export const isPostgresUrl = (location: string): boolean =>
  SERVER_STORES.get(schemeOf(location)) === openPostgresStore;

export const isServerUrl = (location: string): boolean => SERVER_STORES.has(schemeOf(location));

/** `location` is the URL of a server, or the path of an SQLite file. */
export async function openStore(location: string, options: StoreOptions = {}): Promise<EventStore> {
  const openServer = SERVER_STORES.get(schemeOf(location));
  if (openServer) return openServer(location, options);
  if (
    location === '' ||
    location.includes('://') ||
    (MISTYPED_SERVER.test(location) && !existsSync(location))
  )
    throw new InputError('The store must be a postgres:// or esdb:// URL, or the path of an SQLite file.');
  return options.readOnly ? openSqliteStoreToRead(location) : openSqliteStore(location);
}
