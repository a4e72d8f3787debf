export * from './listed.ts';
export * from './pages.ts';
export type * from './port.ts';
export { PostgresSearch } from './postgres/search.ts';
export { SEARCH_TABLES } from './postgres/tables.ts';
export { SqliteSearch } from './sqlite/search.ts';
