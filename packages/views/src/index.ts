export * from './cursors.ts';
export * from './follower.ts';
export * from './view-file.ts';
