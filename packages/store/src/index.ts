export { openEventStoreDb } from './eventstoredb/store.ts';
export * from './open.ts';
export * from './port.ts';
export { requireIntactBackup } from './sqlite/backup.ts';
export { openSqliteStore, openSqliteStoreToRead } from './sqlite/store.ts';
export {
  deleteWalDatabase,
  openToRead,
  openWalDatabase,
  neverBlockOnLocks,
  whenUnlocked,
} from './sqlite/wal-database.ts';
export { openWitnessFile, type Landmark, type WitnessFile } from './sqlite/witness-file.ts';
