import { randomUUID } from 'node:crypto';

/** The clock and the source of randomness. They are passed in so that a test can control both. */
export interface World {
  nowMs(): number;
  randomUuid(): string;
}

export const REAL_WORLD: World = { nowMs: () => Date.now(), randomUuid: () => randomUUID() };

/** For ids, nonces and salts. A UUID holds 122 random bits. */
export const randomHex = (world: World): string => world.randomUuid().replaceAll('-', '');

/** An id that is short enough to read out. The first twelve digits of a UUID are all random. */
export const randomId = (world: World, prefix: string): string =>
  `${prefix}_${randomHex(world).slice(0, 12)}`;
