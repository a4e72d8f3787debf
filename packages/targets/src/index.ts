export * from './connections.ts';
export { isSameDestination } from './destination.ts';
export { look } from './observe.ts';
export * from './read-back.ts';
export * from './resolve.ts';
