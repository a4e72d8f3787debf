export * from './deadline.ts';
export * from './fair-queue.ts';
export * from './lines.ts';
export * from './logger.ts';
export * from './loops.ts';
export * from './pace.ts';
export * from './shares.ts';
export * from './world.ts';
