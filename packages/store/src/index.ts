export { openEventStoreDb, type EventStoreDbOptions } from './eventstoredb/store.ts';
export * from './port.ts';
export { openSqliteStore } from './sqlite.ts';
export { openWalDatabase } from './wal-database.ts';
