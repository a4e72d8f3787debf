export * from './breaker-scope.ts';
export * from './ledger-assignment.ts';
export * from './pattern-overlap.ts';
export * from './prospect.ts';
export * from './stop-reach.ts';
export * from './tasks.ts';
export * from './renaming.ts';
export * from './seen-limits.ts';
