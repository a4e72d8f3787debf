import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isWrite, readConversations, replay, summarise } from '../../examples/retail/replay.js';
import { thirdPartyData } from '../support/program.ts';
import { deployRetail } from './deployment.ts';

const DATA = thirdPartyData('tau-retail');
const REPLAY_TIMEOUT_MS = 600_000;

/** The recorded shop writes unset fields as null, and leaves binary noise in its sums. */
const normalised = (json) =>
  JSON.parse(json, (_, value) =>
    typeof value === 'number' ? Math.round(value * 100) : (value ?? undefined),
  );

/** A read has no key, so the repeat of one that ran would be just another read, which no breaker counts. */
const isRepeated = (call, { status }) => isWrite(call) || status !== 'executed';

const placeOf = ({ conversation, seq, code }) => `${conversation} ${seq} ${code}`;

describe.skipIf(!DATA)(
  'recorded retail traffic, each write and each refused read sent twice (needs ../shared/data/tau-retail)',
  () => {
    let system, truth, models;

    beforeAll(async () => {
      system = await deployRetail(join(DATA, 'db.json'));
      const play = async (file) => replay(system, await readConversations(join(DATA, file)), { isRepeated });
      truth = await play('ground-truth-calls.jsonl');
      models = await play('model-calls.jsonl');
    }, REPLAY_TIMEOUT_MS);
    afterAll(() => system?.stop());

    test('103 of 104 ground-truth writes pass, and task 64 cannot exchange a pending order', () => {
      const { writes, refusedWrites } = summarise(truth);
      expect(writes).toEqual({ total: 104, executed: 103, denied: 1 });
      expect(refusedWrites.map(placeOf)).toEqual(['64 6 not_delivered']);
    });

    test('all 19 writes that the recorded shop refused are denied before a person is asked', () => {
      const refused = summarise(models.filter(({ call }) => !call.accepted));
      expect(refused.writes).toEqual({ total: 19, denied: 19 });
      expect(refused.asked).toEqual({});
      expect(refused.refusedWrites.map(({ code }) => code)).not.toContain('policy_error');
    });

    test('4 of the 179 writes that it accepted break the policy and are denied', () => {
      const { writes, refusedWrites } = summarise(models.filter(({ call }) => call.accepted));
      expect(writes).toEqual({ total: 179, executed: 175, denied: 4 });
      expect(refusedWrites.map(placeOf)).toEqual([
        'toolorchestra/35/0 10 not_pending',
        'gpt-4.1/18/0 4 same_item',
        'gpt-4.1/97/0 6 not_pending',
        'gpt-4.1-sft/97/0 6 not_pending',
      ]);
    });

    test('every executed write was confirmed by its customer, and large refunds by finance too', () => {
      expect(summarise(truth).asked).toEqual({ customer: 103, reviewer: 19 });
      expect(summarise(models).asked).toEqual({ customer: 175, reviewer: 28 });
    });

    test('each repeated write is replayed, and the shop receives it once if it passed', () => {
      const writes = [...truth, ...models].filter(({ call }) => isWrite(call));
      for (const { proposal, repeat, shopWrites } of writes) {
        expect(repeat).toMatchObject({ replayed: true, id: proposal.id, status: proposal.status });
        expect(shopWrites).toBe(proposal.status === 'executed' ? 1 : 0);
      }
      expect(system.shop.writes).toHaveLength(103 + 175);
    });

    test('reads ask nobody, and only those that found nothing in the recording are denied', () => {
      const reads = (played) => played.filter(({ call }) => !isWrite(call));
      expect(summarise(reads([...truth, ...models])).asked).toEqual({});
      expect(summarise(truth).reads).toEqual({ total: 214, executed: 201, denied: 13 });
      expect(summarise(models).reads).toEqual({ total: 775, executed: 756, denied: 19 });
      for (const { call, proposal } of reads(models)) {
        expect(proposal.status).toBe(call.accepted ? 'executed' : 'denied');
      }
    });

    test('results match the recorded ones, but for prices and options after a swap of several items', () => {
      const pairs = models
        .filter(({ call, proposal }) => isWrite(call) && proposal.status === 'executed')
        .map(({ call, proposal }) => ({
          swapsSeveral: call.tool === 'modify_pending_order_items' && call.arguments.item_ids.length > 1,
          ours: normalised(JSON.stringify(proposal.result)),
          theirs: normalised(call.result),
        }));
      const withBareItems = (order) => ({
        ...order,
        items: order.items.map(({ price, options, ...rest }) => rest),
      });
      for (const { swapsSeveral, ours, theirs } of pairs) {
        if (swapsSeveral) expect(withBareItems(ours)).toEqual(withBareItems(theirs));
        else expect(ours).toEqual(theirs);
      }
      expect(pairs.filter(({ ours, theirs }) => !isDeepStrictEqual(ours, theirs))).toHaveLength(7);
    });

    test('ordinary mistakes trip no default breaker', async () => {
      expect((await system.send(system.tokens.oncall, '/v1/stops')).items).toEqual([]);
    });
  },
);
