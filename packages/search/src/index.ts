export * from './listed.ts';
export * from './pages.ts';
export type * from './port.ts';
export { SqliteSearch } from './sqlite/search.ts';
