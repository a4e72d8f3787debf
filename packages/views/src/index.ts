export { LOG_START, type Coverage } from './coverage.ts';
export { openCursorFile, type CursorFile, type Cursors } from './cursors.ts';
export * from './file-follower.ts';
export * from './follower.ts';
export * from './outage.ts';
export * from './view-file.ts';
