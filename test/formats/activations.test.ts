import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { serveFrozen } from './serve.ts';

test("the first release's activation shows without text, and the next one says that it has nothing to compare with", async () => {
  const oncall = (await serveFrozen(join(import.meta.dirname, 'v1'))).as('oncall');
  expect(await oncall.get('/v1/activations/1')).toMatchObject({
    ...{ http: 200, by: null, reason: null, comparedWith: null, impact: null },
    configurationHash: expect.any(String),
  });
  // That release hashed the same file in another way, so this start has activated it again.
  expect(await oncall.get('/v1/activations/2')).toMatchObject({ occasion: 'start', comparedWith: 'unkept' });
  await expect.poll(async () => (await oncall.get('/v1/activations/2')).impact?.unchanged).toBeGreaterThan(0);
});

test('a lost text hides no activation, and holds back no new one', async () => {
  const { as, cwd, restart } = await serveFrozen(join(import.meta.dirname, 'v1'));
  await restart(() => {
    const log = new Database(join(cwd, 'data', 'log.db'));
    log.exec(
      `UPDATE events SET event = replace(event, '"data":{}', '"data":{"x":1}') WHERE stream LIKE 'configuration-text-%'`,
    );
    log.close();
    appendFileSync(join(cwd, 'countersign.yaml'), '\nmax_backlog: 7\n');
  });
  expect(await as('oncall').get('/v1/activations/3')).toMatchObject({ comparedWith: 'unkept' });
  const damaged = await as('oncall').get('/v1/activations/2');
  expect([damaged.http, damaged.changes]).toEqual([200, undefined]);
});
