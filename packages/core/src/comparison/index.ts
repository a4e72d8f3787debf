export * from './compare.ts';
export * from './layout.ts';
export type { Member, Name } from './pairs.ts';
export type { Block, Side } from './text.ts';
