export { deleteViews } from './database.ts';
export { decodeCursor, encodeCursor, type Page, type ProposalQuery } from './proposal-query.ts';
export * from './views.ts';
