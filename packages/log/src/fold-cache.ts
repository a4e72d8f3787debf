import type { Draft, Stream } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import { revisionOf, type Folded } from './fold.ts';

/** Roughly the bytes of folded state that are kept for streams with an id. */
const CACHE_SIZE = 8 * 1024 * 1024;

export const cacheKeyOf = ({
  name,
  variant,
}: {
  readonly name: string;
  readonly variant?: string;
}): string => (variant === undefined ? name : `${name} ${variant}`);

/**
 * The states that a reader has folded. Streams without an id, such as the stops and the tokens, are never evicted:
 * there are only a few, and every write depends on them.
 */
export class FoldCache {
  private readonly kept = new Map<string, Folded<unknown>>();
  private readonly recent = new LRUCache<string, Folded<unknown>>({
    maxSize: CACHE_SIZE,
    sizeCalculation: ({ size }) => size,
  });

  get<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    const key = cacheKeyOf(stream);
    return (key === stream.kind.name ? this.kept : this.recent).get(key) as Folded<State> | undefined;
  }

  /** Does nothing if the cache has got as far already. */
  advance<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void {
    if (revisionOf(folded) <= revisionOf(this.get(stream))) return;
    const key = cacheKeyOf(stream);
    (key === stream.kind.name ? this.kept : this.recent).set(key, folded);
  }
}
