export { openEventStoreDb } from './eventstoredb/store.ts';
export * from './open.ts';
export * from './port.ts';
export { grant, migrate, type Tables } from './postgres/migrations.ts';
export type { PostgresServer } from './postgres/server.ts';
export { cautionsAbout } from './postgres/cautions.ts';
export { openPostgresStore, postgresServerOf } from './postgres/store.ts';
export { LOG_TABLES } from './postgres/tables.ts';
export { requireIntactBackup } from './sqlite/backup.ts';
export { openSqliteStore, openSqliteStoreToRead } from './sqlite/store.ts';
export {
  deleteWalDatabase,
  mayWrite,
  openToRead,
  openWalDatabase,
  neverBlockOnLocks,
  whenUnlocked,
} from './sqlite/wal-database.ts';
export { openWitnessFile, type Landmark, type WitnessFile } from './sqlite/witness-file.ts';
