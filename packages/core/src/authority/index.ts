export * from './sight.ts';
export type { ShownProposal } from './shown.ts';
