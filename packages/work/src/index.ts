export * from './backlog.ts';
export * from './due.ts';
export * from './routing.ts';
export * from './worker.ts';
