export * from './deadline.ts';
export * from './lines.ts';
export * from './logger.ts';
export * from './loops.ts';
export * from './pace.ts';
export * from './world.ts';
