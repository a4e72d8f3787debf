export * from './answer.ts';
export * from './deferral.ts';
export * from './doubts.ts';
export * from './lease.ts';
export * from './next-move.ts';
export * from './refusals.ts';
export * from './undo.ts';
