import { describe, expect, it } from 'vitest';
import { drafted, json, object, replying, text } from './draft.fixture.ts';

const order = object({
  id: text,
  state: text,
  total_cents: { type: 'integer' },
  note: text,
  address: object({ city: text, checkedAt: { ...text, format: 'date-time' } }),
  owner: object({ id: text, followers: { type: 'integer' } }),
  updatedAt: text,
  watchers: { type: 'integer' },
  client_secret: text,
});
const change = { requestBody: json(object({ note: text, address: object({ city: text }), owner: text })) };
const BOUND = ['id?', 'state?', 'total_cents?', 'note?', 'address.city?', 'owner.id?'];

const shop = async (more = {}) =>
  (
    await drafted({
      '/orders': { get: replying({ type: 'array', items: order }), post: change },
      '/orders/{id}': { get: replying(order), patch: change },
      ...more,
    })
  ).actions;

describe('a write observes', () => {
  it('its own path, and binds nothing that moves by itself or is secret', async () => {
    const actions = await shop({ '/orders/{order}/': { delete: {} } });
    expect(actions.patch_orders_by_id.observe.current).toEqual({ get: '/orders/{{ args.id }}', bind: BOUND });
    expect(actions.delete_orders_by_order).toMatchObject({
      target: 'api/orders/{{ args.order }}',
      observe: { current: { get: '/orders/{{ args.order }}', bind: BOUND } },
    });
  });

  it('the record inside an envelope', async () => {
    const wrapped = object({ data: order, request_id: text });
    const { actions } = await drafted({ '/o/{id}': { get: replying(wrapped), put: change } });
    expect(actions.put_o_by_id.observe.current.bind).toEqual(BOUND.map((field) => `data.${field}`));
  });

  it('the record that a verb or a list belongs to, and never a list that it adds to', async () => {
    const actions = await shop({
      '/orders/{id}/cancel': { post: {} },
      '/orders/{id}/refunds': { post: change, get: replying(object({ data: { type: 'array' } })) },
    });
    const current = { get: '/orders/{{ args.id }}' };
    expect(actions.post_orders.observe).toEqual({});
    expect(actions.post_orders_by_id_cancel).toMatchObject({
      target: 'api/orders/{{ args.id }}',
      observe: { current },
    });
    expect(actions.post_orders_by_id_refunds).toMatchObject({
      target: 'api/orders/{{ args.id }}/refunds',
      observe: { current },
    });
  });

  it('that record for a PUT or a DELETE only if it shows the change', async () => {
    const actions = await shop({ '/orders/{id}/note': { put: {} }, '/orders/{id}/lock': { delete: {} } });
    expect(actions.put_orders_by_id_note.observe.current.bind).toContain('note?');
    expect(actions.delete_orders_by_id_lock.observe).toEqual({});
  });

  it('no GET that may be the same call, needs what the write lacks, or gives a file', async () => {
    const note = { name: 'note', in: 'query' };
    const { actions } = await drafted({
      '/send': { get: { parameters: [note], ...replying(order) }, post: change },
      '/a/{id}': { get: { parameters: [{ ...note, required: true }] }, delete: {} },
      '/b/{id}': { get: { responses: { 200: { content: { 'image/png': {} } } } }, delete: {} },
      '/c/{id}': { get: { responses: { 302: {} } }, delete: {} },
      '/d/{id}': { get: replying({ $ref: '#/nowhere' }), delete: {} },
    });
    const writes = Object.values(actions).filter(({ effect }) => effect !== 'read');
    expect(writes.map(({ observe }) => observe)).toEqual([{}, {}, {}, {}, {}]);
  });

  it('with the parameters that both take, and is conditional if the document has an ETag', async () => {
    const { actions } = await drafted({
      '/o/{id}': {
        parameters: [{ name: 'X-Tenant', in: 'header' }],
        get: replying(order, { headers: { ETag: {} } }),
        put: { parameters: [{ name: 'If-Match', in: 'header' }] },
      },
    });
    expect(actions.put_o_by_id).toMatchObject({
      observe: { current: { headers: { 'X-Tenant': "{{ args['X-Tenant']? }}" } } },
      apply: { if_match: 'current' },
    });
  });
});
