export * from './compare.ts';
export * from './files.ts';
export * from './layout.ts';
export * from './unrecorded.ts';
export type { Member, Name } from './pairs.ts';
export { wholeBlock, type Block, type Side } from './text.ts';
