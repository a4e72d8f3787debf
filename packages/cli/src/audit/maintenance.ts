import { existsSync } from 'node:fs';
import { eraseMatching, type ErasureRequest, type Outcome } from '@countersign/audit';
import { InputError, parseDurationMs } from '@countersign/core';
import { deleteViews, Views } from '@countersign/projections';
import { createLogger, REAL_WORLD } from '@countersign/runtime';
import Database from 'better-sqlite3';
import { withLog, type Log } from '../host/log.ts';
import type { JsonOption, LocalOptions } from '../options.ts';
import { printAs } from '../terminal/text.ts';
import { printListing, withProgress, type Progress, type Wording } from './output.ts';
import { countOf } from './wording.ts';

export interface EraseOptions extends LocalOptions, JsonOption {
  readonly target?: string;
  readonly context?: readonly string[];
  readonly onBehalfOf?: string;
  readonly olderThan?: string;
  readonly dryRun?: boolean;
}

type Totals = Record<Outcome['outcome'] | 'payloads', number> & { readonly dryRun: boolean };

function splitPair(pair: string): [key: string, value: string] {
  const [, key, value] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
  if (key === undefined || value === undefined)
    throw new InputError('--context takes KEY=VALUE, such as customer=c-17.');
  return [key, value];
}

function requestOf({ target, context, onBehalfOf, olderThan, dryRun }: EraseOptions): ErasureRequest {
  if ((target ?? context ?? onBehalfOf ?? olderThan) === undefined) {
    throw new InputError('Say what to erase: --target, --context, --on-behalf-of or --older-than.');
  }
  const endedByMs = olderThan === undefined ? undefined : REAL_WORLD.nowMs() - parseDurationMs(olderThan);
  return { target, context: context?.map(splitPair), onBehalfOf, endedByMs, dryRun };
}

async function updateViews<Result>(
  log: Log,
  progress: Pick<Progress, 'add'>,
  then: (views: Views) => Result,
): Promise<Result> {
  const views = new Views(log.viewsFile, log.reader, createLogger('warn'));
  try {
    await views.resetIfAhead();
    await views.catchUp(progress.add);
    return then(views);
  } finally {
    await views.close();
  }
}

async function* erase(
  log: Log,
  request: ErasureRequest,
  progress: Progress,
): AsyncGenerator<Outcome, Totals> {
  const totals = { dryRun: request.dryRun ?? false, erased: 0, payloads: 0, open: 0, untrusted: 0 };
  const eraser = { reader: log.reader, journal: log.signer('admin').journal };
  for await (const result of eraseMatching(eraser, { ...request, onProgress: progress.add })) {
    totals[result.outcome]++;
    if (result.outcome === 'erased') totals.payloads += result.payloads;
    yield result;
  }
  if (!totals.dryRun && existsSync(log.viewsFile)) {
    // An index leaves stale copies of its entries behind as it grows, and only a vacuum clears those.
    await updateViews(log, progress, ({ db }) => db.exec('VACUUM').pragma('wal_checkpoint(TRUNCATE)'));
  }
  return totals;
}

const erasureWording = (verb: string): Wording<Outcome, Totals> => ({
  item(result) {
    if (result.outcome === 'erased')
      return `${verb} ${result.proposalId}: ${countOf(result.payloads, 'payload')}`;
    if (result.outcome === 'open') return `Skipped ${result.proposalId}: it is still ${result.status}`;
    return `Skipped ${result.operationId}: ${result.message}`;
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
  const { untrusted } = await withProgress('Searching', (progress) =>
    withLog(options, (log) => printListing(options, progress, erase(log, request, progress), wording)),
  );
  if (untrusted > 0) process.exitCode = 1;
}

/** A service would go on using the deleted file. Any open connection to it keeps us from an exclusive lock. */
function refuseIfInUse(file: string): void {
  const db = new Database(file, { timeout: 0 });
  try {
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');
  } catch (error) {
    // Any other failure means a damaged file, which is what a rebuild is for.
    if (error instanceof Database.SqliteError && error.code.startsWith('SQLITE_BUSY')) {
      throw new InputError(`A running Countersign is using ${file}. Stop it, and then rebuild.`);
    }
  } finally {
    db.close();
  }
}

export async function rebuildViews(log: Log, progress: Pick<Progress, 'add'> = { add: () => undefined }) {
  refuseIfInUse(log.viewsFile);
  deleteViews(log.viewsFile);
  let events = 0;
  const add = (eventCount: number) => {
    events += eventCount;
    progress.add(eventCount);
  };
  return updateViews(log, { add }, () => ({ file: log.viewsFile, events }));
}

export async function rebuildCommand(options: LocalOptions & JsonOption): Promise<void> {
  const rebuilt = await withProgress('Rebuilding', (progress) =>
    withLog(options, (log) => rebuildViews(log, progress)),
  );
  printAs(options, rebuilt, () => [`Rebuilt ${rebuilt.file} from ${countOf(rebuilt.events, 'event')}.`]);
}
