import { once } from 'node:events';
import { visibleJson } from '@countersign/core';
import type { JsonOption } from '../options.ts';
import { visible } from '../terminal/text.ts';

const REDRAW_MS = 100;
const CLEAR_LINE = '\r\u001b[K';

export interface Progress {
  readonly add: (eventCount: number) => void;
  /** Makes way for other output. */
  readonly clear: () => void;
}

/** Counts on standard error, and only if that is a terminal. */
export async function withProgress<Result>(
  verb: string,
  work: (progress: Progress) => Promise<Result>,
): Promise<Result> {
  let [count, drawnAtMs, isDrawn] = [0, -Infinity, false];
  const clear = () => {
    if (isDrawn) process.stderr.write(CLEAR_LINE);
    isDrawn = false;
  };
  const add = (eventCount: number) => {
    count += eventCount;
    if (!process.stderr.isTTY || performance.now() - drawnAtMs < REDRAW_MS) return;
    [drawnAtMs, isDrawn] = [performance.now(), true];
    process.stderr.write(`${CLEAR_LINE}${verb}: ${count.toLocaleString('en')} events`);
  };
  try {
    return await work({ add, clear });
  } finally {
    clear();
  }
}

/** Waits for a slow reader, so that output never piles up in memory. */
export async function write(progress: Progress, text: string): Promise<void> {
  if (process.stdout.isTTY) progress.clear();
  if (!process.stdout.write(text)) await once(process.stdout, 'drain');
}

const writeLines = (progress: Progress, lines: readonly string[]): Promise<void> =>
  write(progress, lines.map((line) => `${visible(line)}\n`).join(''));

export interface Wording<Item, Summary> {
  readonly item: (item: Item) => string;
  readonly summary: (summary: Summary) => readonly string[];
}

/** Prints items as they come, then their summary. Under `--json` that makes one object, with `items` first. */
export async function printListing<Item, Summary extends object>(
  { json }: JsonOption,
  progress: Progress,
  listing: AsyncGenerator<Item, Summary>,
  wording: Wording<Item, Summary>,
): Promise<Summary> {
  for (let isFirst = true; ; isFirst = false) {
    const next = await listing.next();
    const opening = isFirst ? '{\n  "items": [' : '';
    if (next.done) {
      if (json) await write(progress, `${opening}\n  ],${visibleJson(next.value).slice(1)}\n`);
      else await writeLines(progress, wording.summary(next.value));
      return next.value;
    }
    if (json) await write(progress, `${opening || ','}\n    ${visibleJson(next.value, 0)}`);
    else await writeLines(progress, [wording.item(next.value)]);
  }
}
