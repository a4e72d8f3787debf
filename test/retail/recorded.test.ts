import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { isWrite, readConversations, replay, resultsOf, summarise } from '../../examples/retail/replay.js';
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

const only = (played, isWanted) =>
  played.map(({ name, requests, results }) => ({
    name,
    requests: requests.filter(({ calls }) => calls.some(isWanted)),
    results: results.filter(({ call }) => isWanted(call)),
  }));

describe.skipIf(!DATA)(
  'recorded retail traffic, each write and each refused read sent twice (needs ../shared/data/tau-retail)',
  () => {
    let system, truth, models, planned, writesAlone, writesInPlans;

    beforeAll(async () => {
      system = await deployRetail(join(DATA, 'db.json'));
      const play = async (file, options?) =>
        replay(system, await readConversations(join(DATA, file)), { isRepeated, ...options });
      const takeWrites = () => system.shop.writes.splice(0).map(({ key, ...request }) => request);
      truth = await play('ground-truth-calls.jsonl');
      expect(takeWrites()).toHaveLength(103);
      models = await play('model-calls.jsonl');
      writesAlone = takeWrites();
      // Reads change nothing, and no rule looks back at them. They still say where one plan ends and the next begins.
      planned = await play('model-calls.jsonl', { plans: true, writesOnly: true });
      writesInPlans = takeWrites();
    }, REPLAY_TIMEOUT_MS);
    afterAll(() => system?.stop());

    test('103 of 104 ground-truth writes pass, and task 64 cannot exchange a pending order', () => {
      const { writes, refusedWrites } = summarise(truth);
      expect(writes).toEqual({ total: 104, executed: 103, denied: 1 });
      expect(refusedWrites.map(placeOf)).toEqual(['64 6 not_delivered']);
    });

    test('all 19 writes that the recorded shop refused are denied before a person is asked', () => {
      const refused = summarise(only(models, (call) => !call.accepted));
      expect(refused.writes).toEqual({ total: 19, denied: 19 });
      expect(refused.asked).toEqual({});
      expect(refused.refusedWrites.map(({ code }) => code)).not.toContain('policy_error');
    });

    test('4 of the 179 writes that it accepted break the policy and are denied', () => {
      const { writes, refusedWrites } = summarise(only(models, (call) => call.accepted));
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
      const writes = only([...truth, ...models], isWrite);
      for (const { proposal, repeat } of resultsOf(writes))
        expect(repeat).toMatchObject({ replayed: true, id: proposal.id, status: proposal.status });
      for (const { proposal, shopWrites } of writes.flatMap(({ requests }) => requests))
        expect(shopWrites).toBe(proposal.status === 'executed' ? 1 : 0);
      expect(writesAlone).toHaveLength(175);
    });

    test('reads ask nobody, and only those that found nothing in the recording are denied', () => {
      const reads = (played) => only(played, (call) => !isWrite(call));
      expect(summarise(reads([...truth, ...models])).asked).toEqual({});
      expect(summarise(truth).reads).toEqual({ total: 214, executed: 201, denied: 13 });
      expect(summarise(models).reads).toEqual({ total: 775, executed: 756, denied: 19 });
      for (const { call, proposal } of resultsOf(reads(models))) {
        expect(proposal.status).toBe(call.accepted ? 'executed' : 'denied');
      }
    });

    test('results match the recorded ones, but for prices and options after a swap of several items', () => {
      const pairs = resultsOf(models)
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

    test('in plans, the very same writes run and the same are denied, for the same reasons', () => {
      const fatesOf = (played) =>
        resultsOf(only(played, isWrite)).map(
          ({ conversation, call, proposal: { status, code, result } }) => ({
            place: `${conversation} ${call.seq}`,
            status,
            code,
            result,
          }),
        );
      expect(fatesOf(planned)).toEqual(fatesOf(models));
      expect(writesInPlans).toEqual(writesAlone);
      expect(summarise(planned).repeatsReplayed).toBe(198);
    });

    test("in plans, each conversation leaves the shop's records as it does without them", () => {
      const recordsOf = (played) => played.map(({ name, changedRecords }) => ({ name, changedRecords }));
      expect(recordsOf(planned)).toEqual(recordsOf(models));
      const hasWritten = ({ requests }) => requests.some(({ shopWrites }) => shopWrites > 0);
      for (const conversation of planned)
        expect(Object.keys(conversation.changedRecords).length > 0).toBe(hasWritten(conversation));
    });

    test('in plans, customers confirm 120 times and staff review 21 times', () => {
      const { asked, plans } = summarise(planned);
      expect(asked).toEqual({ customer: 120, reviewer: 21 });
      expect(plans).toEqual({ total: 54, executed: 36, partial: 6, denied: 12 });
      const deniedAfterVote = planned
        .flatMap(({ requests }) => requests)
        .filter(({ proposal }) => proposal.status === 'partial')
        .map(({ proposal }) => proposal.steps[proposal.failedStep].code);
      expect(deniedAfterVote.toSorted()).toEqual([
        ...Array(2).fill('not_delivered'),
        ...Array(4).fill('not_pending'),
      ]);
    });

    test('ordinary mistakes trip no default breaker', async () => {
      expect((await system.send(system.tokens.oncall, '/v1/stops')).items).toEqual([]);
    });
  },
);
