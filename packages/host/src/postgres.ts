import { BUS_TABLES, createPostgresBus, type Bus } from '@countersign/bus';
import { InputError, type SignerName } from '@countersign/core';
import type { Logger } from '@countersign/process';
import { SEARCH_TABLES } from '@countersign/search';
import {
  cautionsAbout,
  grant,
  isPostgresUrl,
  LOG_TABLES,
  migrate,
  openPostgresStore,
} from '@countersign/store';
import type { PostgresServer } from '@countersign/store';
import { locationOf, type LocalOptions } from './log.ts';

const TABLES = [LOG_TABLES, SEARCH_TABLES, BUS_TABLES];

export async function openPostgresBus(server: PostgresServer, logger: Logger): Promise<Bus> {
  await migrate(server, BUS_TABLES);
  return createPostgresBus(server, logger);
}

export async function reportCautions(server: PostgresServer, logger: Logger): Promise<void> {
  for (const caution of await cautionsAbout(server)) logger.warn(caution);
}

/** Makes or updates every table, and gives a role what these services need. It needs no keys. */
export async function prepareStore(options: LocalOptions, role?: string, only?: readonly SignerName[]) {
  const location = locationOf(options);
  if (!isPostgresUrl(location))
    throw new InputError(
      'Only PostgreSQL needs this. Give its postgres:// URL in COUNTERSIGN_STORE, or with --store @FILE.',
    );
  if (only && role === undefined) throw new InputError('--only goes with --for, which names the role.');
  const store = await openPostgresStore(location);
  try {
    for (const tables of TABLES) await migrate(store.server, tables);
    if (role !== undefined) await grant(store.server, role, TABLES, only);
    return { store: store.server.name, role: role ?? null };
  } finally {
    await store.close();
  }
}
