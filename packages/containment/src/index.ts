export * from './breakers.ts';
export * from './context.ts';
export * from './later-writes.ts';
export * from './limits.ts';
export * from './operator-stops.ts';
export * from './stops.ts';
export * from './undo.ts';
export * from './undoability.ts';
