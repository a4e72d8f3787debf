import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { weightOf } from '@countersign/core';

const LARGE_WEIGHT = 256 * 1024;

export const isLargeValue = (value: unknown): boolean => weightOf(value) > LARGE_WEIGHT;

/** One pass over a large value can take a few tenths of a second, so await this between two. */
export const giveWayIfLarge = ({ isLarge }: { readonly isLarge?: boolean }): Promise<void> | undefined =>
  isLarge ? yieldToOthers() : undefined;
