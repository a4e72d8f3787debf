export * from './checkpoints.ts';
export * from './journal.ts';
export * from './keys.ts';
export * from './names-secret.ts';
export * from './proposals.ts';
export * from './reader.ts';
export * from './watcher.ts';
export * from './witness.ts';
