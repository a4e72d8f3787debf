export * from './claims.ts';
export * from './handoffs.ts';
export * from './keys.ts';
export * from './loss.ts';
export * from './stream.ts';
export * from './void.ts';
