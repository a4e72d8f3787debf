import { join } from 'node:path';
import { newLog } from '@countersign/log/fixture';
import { expect, onTestFinished, test } from 'vitest';
import { openCursorFile } from './cursors.ts';

async function open({ folder }, { store }) {
  const cursors = await openCursorFile(join(folder, 'cursors.db'), store);
  onTestFinished(cursors.close);
  return cursors;
}

test('a cursor only moves forward, whichever process saves it', async () => {
  const log = newLog();
  const [earlier, later] = [await log.probe(), await log.probe()];
  const [quick, slow] = [await open(log, log), await open(log, log)];
  quick.save('relay', later);
  slow.save('relay', earlier);
  expect([slow.get('relay'), slow.get('checkpoints')]).toEqual([later, undefined]);
});

test('cursors are forgotten if the log was replaced by a shorter one', async () => {
  const log = newLog();
  (await open(log, log)).save('relay', await log.probe());
  expect((await open(log, newLog())).get('relay')).toBeUndefined();
});
