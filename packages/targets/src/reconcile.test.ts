import { describe, expect, test } from 'vitest';
import { at, load, shopWith } from './action.fixture.ts';

const shownBy = ({ ok, value }) => (!ok ? 'unclear' : value === null ? 'nothing' : 'found');

describe('reconcile', () => {
  const ask = async (step, reply) =>
    (await load(at((await shopWith(...reply)).url), { reconcile: { get: '/r', ...step } }))
      .reconcile()
      .then(shownBy);

  test.each([
    [{}, [[]], 'nothing'],
    [{}, [{}, 404], 'nothing'],
    [{}, [{ object: 'list', url: '/v1/refunds', data: [], has_more: false }], 'nothing'],
    [{}, [{ total_count: 0, incomplete_results: false, items: [] }], 'nothing'],
    [{}, [{ data: { refunds: { nodes: [], pageInfo: { hasNextPage: false } } } }], 'nothing'],
    [{}, [{ data: { refund: null } }], 'nothing'],
    [{}, [{ count: 0 }], 'nothing'],
    [{}, [{ id: 're_1', tags: [] }], 'found'],
    [{}, [{ data: { id: 're_1', tags: [] } }], 'found'],
    [{}, [{ data: [{ id: 1 }], has_more: true }], 'found'],
    [{}, [[{ amount: 5 }]], 'found'],
    [{}, [{ jsonrpc: '2.0', id: 1, result: null }], 'nothing'],
    [{}, [[[]]], 'nothing'],
    [{}, [[null]], 'nothing'],
    [{}, [{ amount: 5, note: null }], 'unclear'],
    [{}, [{ took: 3, timed_out: false, hits: { total: { value: 0 }, hits: [] } }], 'unclear'],
    [{}, [{ resultSizeEstimate: 0 }], 'unclear'],
    [{}, [{ _index: 'a', _id: '1', found: false }], 'unclear'],
    [{}, [{ code: 404, msg: 'no such order' }], 'unclear'],
    [{}, [{ jsonrpc: '2.0', id: 1, error: { code: -32000 } }], 'unclear'],
    [{}, [{ id: 7, state: 'failed' }], 'unclear'],
    [{}, [[{ id: 7, status: 'IN_PROGRESS' }]], 'unclear'],
    [{}, [undefined, 204], 'found'],
    [{}, [{ customer: 'c1', refunds: [] }], 'unclear'],
    [{}, [{ data: [], has_more: true }], 'unclear'],
    [{}, [{ exists: false }], 'unclear'],
    [{}, [{}], 'unclear'],
    [{}, [{ status: 'not_found', error: 'No such refund.' }], 'unclear'],
    [{}, [{ ok: false }], 'unclear'],
    [{}, [[], 503], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ amount: 0, currency: 'eur' }], 'found'],
    [{ get: '/r?key={{ key }}' }, [{ amount: 5 }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ refunded: false }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ detail: 'Not found.' }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ took: 3, matches: 0 }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ customer: 'c1', refunds: [] }], 'unclear'],
    [{ get: '/r/{{ key }}' }, [{ amount: 5, state: 'queued' }], 'unclear'],
    [{}, [{ id: 7, state: 'succeeded' }], 'found'],
    [{}, [{ id: 7, state: 'declined' }], 'unclear'],
    [{}, [{ id: 7, refund_status: 'requires_action' }], 'unclear'],
    [{}, [{ id: 7, status: 3 }], 'unclear'],
    [{}, [{ id: 'req_1', data: [] }], 'unclear'],
    [{}, [{ id: 'req_1', data: { state: 'voided' } }], 'unclear'],
    [{}, [{ id: 'req_1', detail: 'Not found.' }], 'unclear'],
    [{}, [{ id: 're_1', error_code: 'card_declined' }], 'unclear'],
    [{}, [{ id: 're_1', error: null, errors: [] }], 'found'],
    [{}, [{ count: 0, results: [{ id: 1 }] }], 'unclear'],
    [{}, [{ count: 0, results: [] }], 'nothing'],
    [{}, [['re_1']], 'found'],
    [{ get: '/r/{{ key }}' }, ['<h1>Welcome</h1>', 200, { 'content-type': 'text/html' }], 'unclear'],
    [{ absent_when: "result == 'no'" }, ['yes'], 'found'],
    [{ absent_when: 'result.gone' }, [{ id: 1, gone: false, state: 'running' }], 'unclear'],
    [{ absent_when: 'has(result.gone)' }, [{ amount: 5 }], 'found'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1, state: 'done' }], 'found'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1, state: 'dropped' }], 'nothing'],
    [{ found_when: "result.state == 'done'" }, [{}, 404], 'nothing'],
    [{ found_when: "result.state == 'done'" }, [{ id: 1 }], 'unclear'],
    [{ found_when: 'has(result.id)' }, [{ errors: ['Too many requests.'] }], 'unclear'],
    [{ found_when: 'result.data.exists(r, r == key)' }, [{ data: ['j'], has_more: true }], 'unclear'],
    [{ found_when: 'status == 404' }, [{}, 404], 'found'],
    [{ found_when: 'status == 404' }, [{}, 500], 'unclear'],
  ])('with %j takes %j for %s', async (step, reply, expected) => {
    expect(await ask(step, reply)).toBe(expected);
  });
});

test.each([
  ['', {}, 'unclear'],
  ['re_1', {}, 'found'],
  ['', { absent_exit_codes: [1] }, 'found'],
  ['[]', { output: 'json' }, 'nothing'],
])('a program that prints %j for reconcile, under %j, shows %s', async (text, step, expected) => {
  const steps = { apply: { args: ['x'] }, reconcile: { args: ['%s', text], ...step } };
  const { reconcile } = await load({ shop: { type: 'command', program: 'printf' } }, steps);
  const shown = await reconcile().then(shownBy);
  expect(shown).toBe(expected);
});

test('a job that the target has accepted is not missing while it runs, but only once it has gone or failed', async () => {
  const shop = await shopWith();
  const reconcile = {
    get: '/r',
    found_when: "result.state == 'finished'",
    absent_when: "result.state == 'failed'",
  };
  const gate = await load(at(shop.url), { reconcile });
  const shown = [];
  for (const reply of [[{ id: 1, state: 'running' }], [{ id: 1, state: 'failed' }], [{}, 404]]) {
    shop.reply = reply;
    shown.push(await gate.reconcile({ isAccepted: true }).then(({ ok, value }) => (ok ? value : 'unclear')));
  }
  expect(shown).toEqual(['unclear', null, null]);
});
