export * from './backlog.ts';
export * from './flows.ts';
export * from './open-work.ts';
export * from './pacer.ts';
export { GRACE_MS } from './progress.ts';
export * from './routing.ts';
export * from './scheduler.ts';
export * from './worker.ts';
export * from './wake-next.ts';
