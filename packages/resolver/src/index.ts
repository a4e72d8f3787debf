export * from './call.ts';
export * from './connections.ts';
export * from './deadline.ts';
export * from './cases.ts';
export { look } from './observe.ts';
export * from './resolve.ts';
export * from './read-back.ts';
