export { openEventStoreDb, type EventStoreDbOptions } from './eventstoredb/store.ts';
export * from './port.ts';
export * from './sqlite-backup.ts';
export { openSqliteStore, openSqliteStoreToRead } from './sqlite.ts';
export { openToRead, openWalDatabase } from './wal-database.ts';
export { openWitnessFile, type Landmark, type WitnessFile } from './witness-file.ts';
