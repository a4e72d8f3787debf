export { deleteViews } from './database.ts';
export * from './listed.ts';
export * from './pages.ts';
export { countProposals, decodeCursor, encodeCursor } from './proposal-query.ts';
export type { Page, ProposalFilter, ProposalQuery } from './proposal-query.ts';
export * from './statistics.ts';
export * from './views.ts';
