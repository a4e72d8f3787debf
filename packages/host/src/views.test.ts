import { join } from 'node:path';
import { newLog } from '@countersign/log/fixture';
import { deleteWalDatabase, openWalDatabase } from '@countersign/store';
import { expect, test } from 'vitest';
import { openViews } from './views.ts';

const filesOf = ({ folder }) => ({
  search: join(folder, 'views.db'),
  openWork: join(folder, 'views-work.db'),
  cursors: join(folder, 'views-cursors.db'),
});

async function withViews(log, needs, use) {
  const { reader, logger } = log.as('projector');
  const views = await openViews({ viewFiles: filesOf(log), reader }, logger, needs);
  try {
    return await use(views);
  } finally {
    await views.close();
  }
}

const SERVER = { searches: true, publishes: true };
const PROJECTOR = { searches: false, publishes: true };
const APPROVAL = { searches: true, publishes: false };
const relayCursor = ({ projected }) => projected.cursors.get('relay');

test('cursors survive the loss of the search index', async () => {
  const log = newLog();
  const position = await log.probe();
  await withViews(log, SERVER, ({ projected }) => projected.cursors.save('relay', position));
  deleteWalDatabase(filesOf(log).search);
  expect(await withViews(log, SERVER, relayCursor)).toBe(position);
});

test.each([
  ['a server', [SERVER]],
  ['a projector', [PROJECTOR]],
  ['a projector that starts after approval', [APPROVAL, PROJECTOR]],
])('%s takes the cursors over from a views.db of release 4cacd1b', async (_, starts) => {
  const log = newLog();
  const [relayed, indexed] = [await log.probe(), await log.probe()];
  openWalDatabase(filesOf(log).search)
    .exec(
      `CREATE TABLE cursors (name TEXT PRIMARY KEY, position TEXT NOT NULL) STRICT;
       CREATE TABLE proposals (id TEXT PRIMARY KEY, due_at_ms INTEGER) STRICT;
       INSERT INTO cursors VALUES ('relay', '${relayed}'), ('views', '${indexed}');
       PRAGMA user_version = 2`,
    )
    .close();
  // The index has another schema now, so it starts again.
  for (const needs of starts)
    expect(await withViews(log, needs, ({ search }) => search.position)).toBeUndefined();
  deleteWalDatabase(filesOf(log).search);
  expect(await withViews(log, PROJECTOR, relayCursor)).toBe(relayed);
});
