export { LOG_START, VIEW_CURSOR } from './coverage.ts';
export { openCursorFile, type CursorFile, type Cursors } from './cursors.ts';
export * from './follower.ts';
export * from './view-file.ts';
