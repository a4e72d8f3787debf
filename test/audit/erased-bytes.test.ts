import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { enforceRetention, eraseMatching } from '@countersign/erasure';
import { createLogger } from '@countersign/process';
import { SqliteSearch } from '@countersign/search';
import Database from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { collect, filesHolding, newLog } from './fixture.ts';

const cursorsInMemory = (saved = new Map()) => ({
  get: (name) => saved.get(name),
  save: (name, at) => saved.set(name, at),
});

/** The views of a host that shares the log, and never runs the erasure itself. */
function otherHost(log) {
  const folder = join(log.folder, 'other-host');
  mkdirSync(folder);
  const file = join(folder, 'views.db');
  const views = new SqliteSearch(file, {
    reader: log.as('projector').reader,
    logger: createLogger('silent'),
  });
  onTestFinished(() => views.close());
  return { file, views, holding: (text) => filesHolding(folder, text) };
}

const erase = (log, request) => collect(eraseMatching(log.as('admin'), request));

test("no byte of a subject stays in another host's views, however their pages were split and emptied", async () => {
  const log = newLog();
  const { views, holding } = otherHost(log);
  const GROUPS = 12;
  const subjectOf = (group) => `subject-${group}-x`;
  const waiting = Array.from({ length: 500 }, (_, index) => {
    const subject = subjectOf((index * index + (index >> 2)) % GROUPS);
    const target = `order/${(index * 7919) % 1000}/${subject}/${'y'.repeat((index * 31) % 90)}`;
    return log.history.propose({ target, onBehalfOf: subject, note: `${subject} `.repeat(index % 29) }).ask();
  });
  await log.save();
  await views.catchUp();
  for (const proposal of waiting) proposal.add('ProposalRejected', { code: 'rejected', by: ['reviewer'] });
  await log.save();
  await views.catchUp();

  for (let group = 0; group < GROUPS; group++) {
    const subject = subjectOf(group);
    // The index also keeps the words of a text, and those of a target, with separators of its own.
    const forms = ['-', ' ', '/'].map((separator) => subject.replaceAll('-', separator));
    for (const form of forms) expect(holding(form), form).not.toEqual([]);
    await erase(log, { names: [subject] });
    await views.catchUp();
    expect(forms.flatMap(holding), subject).toEqual([]);
    for (const filter of [{ text: subject }, { target: `**/${subject}/**` }])
      expect((await views.find({ ...filter, limit: 1 })).ids).toEqual([]);
  }
});

test('erasure by age clears the views too, as soon as a reader lets go of their write-ahead log', async () => {
  const log = newLog();
  const { file, views, holding } = otherHost(log);
  const old = log.history.propose({ target: 'order/old-secret' }).ask().finish();
  const open = log.history.propose({ target: 'order/still-open' }).ask();
  await log.save();
  expect((await views.find({ target: 'order/old-secret', limit: 5 })).ids).toEqual([old.id]);

  const reader = new Database(file);
  reader.exec('BEGIN').prepare('SELECT count(*) FROM proposals').get();
  const retention = { read_results: '24h', payloads: '30d' };
  await collect(
    enforceRetention(
      { ...log.as('projector'), cursors: cursorsInMemory() },
      retention,
      Date.now() + 31 * 86_400_000,
    ),
  );
  expect(await views.purge()).toBe(false);
  reader.exec('COMMIT');
  await views.catchUp();
  expect(holding('old-secret')).toEqual([]);
  expect((await views.find({ target: '**', limit: 5 })).ids).toEqual([open.id]);
  reader.close();
});
