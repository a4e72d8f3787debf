import { newLog } from '@countersign/log/fixture';
import { ViewUnavailableError } from '@countersign/views';
import { expect, test } from 'vitest';
import { Readiness } from './readiness.ts';

test.each([
  [new Error('A bug.'), { ok: false, reason: { code: 'not_following' } }],
  [new ViewUnavailableError('The disk is full.'), { ok: true }],
])('a view that keeps failing with %s gives %j', async (error, expected) => {
  const readiness = new Readiness(newLog().as('projector').reader, { active: async () => ({}) });
  readiness.dependsOn({ findStall: () => ({ name: 'Updating a view', error }) });
  expect(await readiness.checkWithoutBus()).toMatchObject(expected);
});
