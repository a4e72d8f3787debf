export * from './listed.ts';
export * from './pages.ts';
export { isCursor } from './paging.ts';
export type * from './port.ts';
export { PostgresSearch } from './postgres/search.ts';
export { SEARCH_TABLES } from './postgres/tables.ts';
export { SqliteSearch } from './sqlite/search.ts';
export { hasWords, MAX_SEARCH_LENGTH } from './words.ts';
