import { lineageOf, type Draft, type Stream } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import { revisionOf, type Folded } from './fold.ts';

/** Roughly the bytes of folded state that are kept for streams with an id. */
const CACHE_SIZE = 8 * 1024 * 1024;
/** The same for costly states: those that took this much more to fold than they hold. */
const COSTLY_CACHE_SIZE = 4 * 1024 * 1024;
const MIN_COSTLY_BYTES = 1024 * 1024;
const MIN_LARGE_SIZE = 1024 * 1024;
const MAX_LARGE_STATES = 100;

const isCostly = ({ size, foldedSize = 0 }: Folded<unknown>) =>
  foldedSize - size >= MIN_COSTLY_BYTES && size < COSTLY_CACHE_SIZE / 8;

const cacheOf = (maxSize: number) =>
  new LRUCache<string, Folded<unknown>>({ maxSize, sizeCalculation: ({ size }) => size });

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
  private readonly recent = cacheOf(CACHE_SIZE);
  /** Apart, so that ordinary traffic does not make a small proposal read the large ones before it again. */
  private readonly costly = cacheOf(COSTLY_CACHE_SIZE);
  /** Large states, for as long as anyone is using them. Each step on a large proposal would otherwise read its own copy. */
  private readonly inUse = new LRUCache<string, Folded<WeakRef<object>>>({ max: MAX_LARGE_STATES });

  get<State, Event extends Draft>(stream: Stream<State, Event>): Folded<State> | undefined {
    const key = cacheKeyOf(stream);
    const folded =
      lineageOf(key) === stream.kind.name
        ? this.kept.get(key)
        : (this.recent.get(key) ?? this.costly.get(key) ?? this.getInUse(key));
    return folded as Folded<State> | undefined;
  }

  private getInUse(key: string): Folded<unknown> | undefined {
    const folded = this.inUse.get(key);
    const state = folded?.state.deref();
    return folded && state && { ...folded, state };
  }

  /** Returns false, and does nothing, if the cache has got as far already. */
  advance<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): boolean {
    const isFurther = revisionOf(folded) > revisionOf(this.get(stream));
    if (isFurther) this.set(stream, folded);
    return isFurther;
  }

  private set<State, Event extends Draft>(stream: Stream<State, Event>, folded: Folded<State>): void {
    const key = cacheKeyOf(stream);
    if (lineageOf(key) === stream.kind.name) return void this.kept.set(key, folded);
    const [home, other] = isCostly(folded) ? [this.costly, this.recent] : [this.recent, this.costly];
    other.delete(key);
    home.set(key, folded);
    const { size, state } = folded;
    if (size >= MIN_LARGE_SIZE && state instanceof Object)
      this.inUse.set(key, { ...folded, state: new WeakRef(state) });
    else this.inUse.delete(key);
  }
}
