export * from './check-connections.ts';
export * from './connection-pool.ts';
export * from './connections.ts';
export { isSameDestination } from './destination.ts';
export { makeLookUp } from './observe.ts';
export * from './read-back.ts';
export { isSecretName, looksLikeKey, MIN_SECRET_LENGTH } from './secret-values.ts';
export * from './translate.ts';
