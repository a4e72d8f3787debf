import type { SignedEvent } from '@countersign/core';
import type { EventStore, Position } from '@countersign/store';

const PAGE_SIZE = 500;

/** Every event in the store, in the log's order. None is verified, and void ones are included. */
export async function* allEventsIn(store: EventStore): AsyncGenerator<SignedEvent, undefined> {
  for (let after: Position | undefined; ;) {
    const page = await store.readAll(after, PAGE_SIZE);
    for (const { event } of page) yield event;
    if (page.length < PAGE_SIZE) return;
    after = page.at(-1)?.position;
  }
}
