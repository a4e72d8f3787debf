import { setTimeout as sleep } from 'node:timers/promises';
import { InputError, parseDurationMs } from '@countersign/core';
import {
  eraseMatching,
  type ErasureRequest,
  type OperationErasure,
  type ReasonErasure,
} from '@countersign/erasure';
import { withLog, type LocalOptions, type Log } from '@countersign/host/log';
import { hasSearch, rebuildViews, withSearch, type SearchIndex } from '@countersign/host/views';
import { REAL_WORLD } from '@countersign/process';
import { SqliteSearch } from '@countersign/search';
import type { JsonOption } from '../options.ts';
import { printAs } from '../terminal/text.ts';
import { printListing, withProgress, type Progress, type Wording } from './output.ts';
import { countOf } from './wording.ts';

export interface EraseOptions extends LocalOptions, JsonOption {
  readonly subject?: readonly string[];
  readonly field?: readonly string[];
  readonly target?: string;
  readonly context?: readonly string[];
  readonly onBehalfOf?: string;
  readonly olderThan?: string;
  readonly dryRun?: boolean;
}

type Erasure = OperationErasure | ReasonErasure;
type Totals = Record<Erasure['outcome'] | 'payloads', number> & { readonly dryRun: boolean };

const MAX_PURGE_TRIES = 40;
const PURGE_PAUSE_MS = 250;

const pairsOf = (flag: string, pairs: readonly string[] | undefined) =>
  pairs?.map((pair): [key: string, value: string] => {
    const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || value === undefined)
      throw new InputError(`${flag} takes KEY=VALUE, such as customer=c-17.`);
    return [key, value];
  });

function requestOf(options: EraseOptions): ErasureRequest {
  const { subject: names, field, target, context, onBehalfOf, olderThan, dryRun } = options;
  if ((names ?? field ?? target ?? context ?? onBehalfOf ?? olderThan) === undefined) {
    throw new InputError(
      'Say what to erase: --subject, --field, --target, --context, --on-behalf-of or --older-than.',
    );
  }
  const endedByMs = olderThan === undefined ? undefined : REAL_WORLD.nowMs() - parseDurationMs(olderThan);
  const [fields, pairs] = [pairsOf('--field', field), pairsOf('--context', context)];
  return { names, fields, target, context: pairs, onBehalfOf, endedByMs, dryRun };
}

async function purge(search: SearchIndex): Promise<void> {
  if (!(search instanceof SqliteSearch)) return search.complete();
  for (let tries = 1; !(await search.purge()); tries++) {
    if (tries === MAX_PURGE_TRIES) {
      throw new InputError(
        `The payloads are erased, but a reader of ${search.file} keeps old pages in its write-ahead log. Close it, and run this again.`,
      );
    }
    await sleep(PURGE_PAUSE_MS);
  }
}

async function* erase(
  log: Log,
  request: ErasureRequest,
  progress: Progress,
): AsyncGenerator<Erasure, Totals> {
  const totals = {
    dryRun: request.dryRun ?? false,
    erased: 0,
    payloads: 0,
    open: 0,
    untrusted: 0,
    reason_erased: 0,
    stop_active: 0,
    reason_untrusted: 0,
  };
  const eraser = { reader: log.reader, journal: log.signer('admin').journal };
  for await (const result of eraseMatching(eraser, { ...request, onProgress: progress.add })) {
    totals[result.outcome]++;
    if (result.outcome === 'erased') totals.payloads += result.payloads;
    yield result;
  }
  if (!totals.dryRun && hasSearch(log)) await withSearch(log, purge, progress.add);
  return totals;
}

const erasureWording = (verb: string): Wording<Erasure, Totals> => ({
  item(result) {
    if (result.outcome === 'erased')
      return `${verb} ${result.proposalId}: ${countOf(result.payloads, 'payload')}`;
    if (result.outcome === 'open') return `Skipped ${result.proposalId}: it is still ${result.status}`;
    if (result.outcome === 'untrusted') return `Skipped ${result.operationId}: ${result.message}`;
    if (result.outcome === 'reason_untrusted') return `Skipped ${result.id}: ${result.message}`;
    return result.outcome === 'reason_erased'
      ? `${verb} the reason of ${result.id}`
      : `Skipped ${result.id}: an active stop needs its target. Run this again once it is lifted.`;
  },
  summary: ({ erased, payloads, open, untrusted }) => [
    `${verb} ${countOf(payloads, 'payload')} of ${countOf(erased, 'operation')}.`,
    ...(open > 0 ? [`Skipped ${countOf(open, 'open operation')}. Run this again once they have ended.`] : []),
    ...(untrusted > 0 ? [`Skipped ${countOf(untrusted, 'untrusted operation')}. See \`audit verify\`.`] : []),
  ],
});

export async function eraseCommand(options: EraseOptions): Promise<void> {
  const request = requestOf(options);
  const wording = erasureWording(options.dryRun ? 'Would erase' : 'Erased');
  const totals = await withProgress('Searching', (progress) =>
    withLog(options, (log) => printListing(options, progress, erase(log, request, progress), wording)),
  );
  if (totals.untrusted + totals.reason_untrusted > 0) process.exitCode = 1;
}

export async function rebuildCommand(options: LocalOptions & JsonOption): Promise<void> {
  const rebuilt = await withProgress('Rebuilding', (progress) =>
    withLog(options, (log) => rebuildViews(log, progress.add), 'read'),
  );
  printAs(options, rebuilt, () => [`Rebuilt the views from ${countOf(rebuilt.events, 'event')}.`]);
}
