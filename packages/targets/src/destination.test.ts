import { findDrift } from '@countersign/core';
import { describe, expect, test } from 'vitest';
import { folderWith } from '@countersign/connectors/fixture';
import { at, load } from './action.fixture.ts';
import { isSameDestination } from './destination.ts';

describe('the destination of a write', () => {
  // Resolving these sends nothing, so neither address is ever reached.
  const [HERE, THERE] = ['http://127.0.0.1:9', 'http://127.0.0.1:19'];
  const reconcile = { get: '/r' };
  const two = (url) => ({ ...at(HERE), ledger: { type: 'http', url } });
  const onLedger = { reconcile: { ...reconcile, connection: 'ledger' } };
  const checks = [{ require: 'true', else: 'never' }];
  const account = (value) => at(HERE, { headers: { 'x-account': value } });

  test.each([
    [
      'a new check and a longer time-out',
      [at(HERE)],
      [at(HERE, { timeout: '1m' }), { checks, reconcile }],
      true,
    ],
    ['a new check, with a ledger', [two(THERE), onLedger], [two(THERE), { checks, ...onLedger }], true],
    ['another host in the file', [at(HERE)], [at(THERE)], false],
    ['a shorter base path', [at(`${HERE}/api/v1`)], [at(`${HERE}/api`)], false],
    ['another account in a header', [account('a')], [account('b')], false],
    [
      'another account from outside',
      [account('${A}'), {}, { A: 'a' }],
      [account('${A}'), {}, { A: 'b' }],
      false,
    ],
    ['another host from outside', [at('${A}'), {}, { A: HERE }], [at('${A}'), {}, { A: THERE }], false],
    ['a variable that is gone', [at('${A}'), {}, { A: HERE }], [at('${A}')], false],
    ['another ledger in the file', [two(HERE), onLedger], [two(THERE), onLedger], false],
    [
      'another ledger from outside',
      [two('${A}'), onLedger, { A: HERE }],
      [two('${A}'), onLedger, { A: THERE }],
      false,
    ],
    ['a ledger that was not there', [two(THERE), { reconcile }], [two(THERE), onLedger], false],
  ])('after %s', async (_edit, before, after, isSame) => {
    const first = await load(...before);
    const { translation } = await first.translate();
    expect([first.leadsAsIn(translation), (await load(...after)).leadsAsIn(translation)]).toEqual([
      true,
      isSame,
    ]);
  });

  test('is not that of a recorded action once its connection has other settings', async () => {
    const [folder, writing] = [folderWith({ 'a/x': '', 'b/x': '' }), { apply: { write: 'x', content: '' } }];
    const under = (root, more?) =>
      load({ shop: { type: 'files', root } }, { ...writing, ...more }, {}, folder);
    const first = await under('./a');
    const { translation } = await first.translate();
    const later = [await under('./a', { checks }), await under('./b')];
    expect(later.map(({ connections }) => isSameDestination(connections, translation, first.action))).toEqual(
      [true, false],
    );
  });

  test('may have its reconcile moved while the proposal waits', async () => {
    const { translation: shown } = await (await load(two(HERE), onLedger)).translate();
    const { translation } = await (await load(two(THERE), onLedger)).translate({}, shown);
    expect(findDrift(shown, translation)).toEqual([]);
  });
});
