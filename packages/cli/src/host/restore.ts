import { isRefusal, WAITING_STATUSES } from '@countersign/core';
import { Views } from '@countersign/projections';
import { commandProposal, createLogger, REAL_WORLD, setStop } from '@countersign/runtime';
import { rebuildViews } from '../audit/maintenance.ts';
import type { Log } from './log.ts';

const PAGE_SIZE = 500;
const REASON =
  'The log was restored from a backup, and has forgotten whatever happened after that was taken.';

/** An older log cannot vouch that its open writes did not run, so it stops everything and doubts them all. */
export async function distrustOpenWrites(log: Log): Promise<{ stopId: string; unknown: string[] }> {
  await rebuildViews(log);
  const { journal } = log.signer('admin');
  const stopId = await setStop(
    { journal, world: REAL_WORLD },
    { scope: {}, trigger: 'restore', reason: REASON },
  );
  const unknown: string[] = [];
  const views = new Views(log.viewsFile, log.reader, createLogger('warn'));
  try {
    let cursor: string | undefined;
    do {
      const page = await views.find({
        statuses: [...WAITING_STATUSES, 'executing'],
        limit: PAGE_SIZE,
        cursor,
      });
      for (const id of page.ids) {
        const found = await commandProposal({ journal }, id, { type: 'DoubtAfterRestore' });
        if (!isRefusal(found) && found.proposal.status === 'unknown') unknown.push(id);
      }
      cursor = page.next ?? undefined;
    } while (cursor);
  } finally {
    await views.close();
  }
  return { stopId, unknown };
}
