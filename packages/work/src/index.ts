export * from './backlog.ts';
export * from './open-work.ts';
export * from './routing.ts';
export * from './worker.ts';
export * from './wake-next.ts';
export * from './obsolete-wakes.ts';
