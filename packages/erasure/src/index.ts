export * from './matching.ts';
export * from './operations.ts';
export * from './reasons.ts';
export * from './retention.ts';
export * from './right.ts';
