import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { NewerReleaseError } from '@countersign/core';
import { newLog } from '@countersign/log/fixture';
import { expect, onTestFinished, test } from 'vitest';
import { Follower } from './follower.ts';

/** Lists each event's position, and would list it twice if it were applied twice. */
class Positions extends Follower {
  async prepareRows(entries) {
    await this.beforeWriting?.();
    return () =>
      entries.forEach(({ position }) => this.db.prepare('INSERT INTO seen VALUES (?)').run(position));
  }

  async all() {
    await this.catchUp();
    return this.db.prepare('SELECT position FROM seen').pluck().all();
  }
}

const fileOf = ({ folder }) => join(folder, 'view.db');

function follow(log, { version = 1, file = fileOf(log) } = {}) {
  const reset = 'DROP TABLE IF EXISTS seen; CREATE TABLE seen (position TEXT)';
  const view = new Positions(file, { version, reset }, log.as('projector'));
  onTestFinished(() => view.close());
  return view;
}

test('two followers that share a file apply each event once, also when one overtakes the other', async () => {
  const log = newLog();
  const [slow, quick] = [follow(log), follow(log)];
  const positions = [await log.probe()];
  slow.beforeWriting = async () => {
    positions.push(await log.probe());
    await quick.catchUp();
  };
  expect(await slow.all()).toEqual(positions);
  expect(await quick.all()).toEqual(positions);
});

test('a follower carries on where its file ends, and starts again under a new schema', async () => {
  const log = newLog();
  const position = await log.probe();
  await follow(log).catchUp();
  expect(follow(log).position).toBe(position);
  const upgraded = follow(log, { version: 2 });
  expect([upgraded.position, await upgraded.all()]).toEqual([undefined, [position]]);
});

test('a damaged file is rebuilt from the log', async () => {
  const log = newLog();
  const position = await log.probe();
  writeFileSync(fileOf(log), 'not a database, only some text');
  expect(await follow(log).all()).toEqual([position]);
});

test('a file that is ahead of its log is rebuilt, with a warning', async () => {
  const [longer, restored] = [newLog(), newLog()];
  for (let count = 0; count < 2; count++) await longer.probe();
  await follow(longer).catchUp();
  const position = await restored.probe();
  const view = follow(restored, { file: fileOf(longer) });
  await view.resetIfAhead();
  expect(await view.all()).toEqual([position]);
  expect(view.context.logger.warn).toHaveBeenCalledOnce();
});

test('a view never moves past an event from a newer release', async () => {
  const log = newLog();
  const [view, position] = [follow(log), await log.probe()];
  await view.catchUp();
  await log.append('approval', { stream: 'plans', type: 'PlanApproved' });
  await log.probe();
  await expect(view.catchUp()).rejects.toThrow(NewerReleaseError);
  expect(view.position).toBe(position);
});
