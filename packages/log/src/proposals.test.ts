import { operationStream, overflowStream } from '@countersign/core';
import { expect, test, vi } from 'vitest';
import { newLog } from './log.fixture.ts';
import { loadProposal } from './proposals.ts';

const OPERATION_ID = '0'.repeat(24);
const STREAM = operationStream(OPERATION_ID);
const idOf = (place) => `${OPERATION_ID}-${place}`;
const detailsOf = (note) => ({
  review: { args: { note }, targets: ['order/1'], summary: note, source: null, editors: [] },
});
const made = (place, note) => ({
  type: 'ProposalMade',
  data: { proposalId: idOf(place) },
  payload: detailsOf(note),
});
const superseded = (place) => ({
  type: 'ProposalSuperseded',
  data: { proposalId: idOf(place), supersededBy: idOf(place + 1) },
});
const large = (place) => `${place}`.repeat(200_000);

/** Seven large proposals, of which the last was denied at length, and then a small one. */
async function withRevisions() {
  const log = newLog();
  await log
    .as('proposer')
    .journal.record(STREAM, () => [
      ...[1, 2, 3, 4, 5, 6].flatMap((place) => [made(place, large(place)), superseded(place)]),
      made(7, large(7)),
      { type: 'ProposalDenied', data: { proposalId: idOf(7), code: 'no' }, payload: { message: large(0) } },
      made(8, 'small'),
    ]);
  return { ...log, ...log.as('executor') };
}

test('a small proposal does not keep the large ones that it replaced in memory, nor read them twice', async () => {
  const { reader, store } = await withRevisions();
  const { operation, proposal } = await loadProposal(reader, idOf(8));
  expect(proposal.details).toEqual(detailsOf('small'));
  expect(JSON.stringify(operation).length).toBeLessThan(10_000);
  expect(operation[0].details.review.targets, 'access to a replaced proposal is still judged').toEqual([
    'order/1',
  ]);

  for (const digit of '123')
    reader.remember(overflowStream(digit.repeat(24)), { end: { revision: 0 }, size: 4_190_000 });
  const read = vi.spyOn(store, 'read');
  await loadProposal(reader, idOf(8));
  expect((await Promise.all(read.mock.results.map(({ value }) => value))).flat()).toEqual([]);
});

test('a large proposal that was replaced is loaded whole, and so is the revision whose outcome it reports', async () => {
  const { reader } = await withRevisions();
  const { operation, proposal } = await loadProposal(reader, idOf(2));
  expect(proposal.details).toEqual(detailsOf(large(2)));
  expect([operation[6].details, operation[6].explanation]).toEqual([
    detailsOf(large(7)),
    { message: large(0) },
  ]);
});
