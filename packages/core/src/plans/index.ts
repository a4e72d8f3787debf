export * from './commands.ts';
export * from './cover.ts';
export * from './next-move.ts';
export * from './plan.ts';
export * from './progress-words.ts';
export * from './references.ts';
export * from './shown.ts';
export * from './words.ts';
