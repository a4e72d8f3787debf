export { keepBound } from './bind.ts';
export * from './call.ts';
export * from './cases.ts';
export { findFailedCheck } from './checks.ts';
export * from './connections.ts';
export * from './deadline.ts';
export { look } from './observe.ts';
export * from './read-back.ts';
export * from './resolve.ts';
