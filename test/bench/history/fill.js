// Appends history to a data folder, through the product's own journal. main.js bundles this with the source.
import { randomBytes } from 'node:crypto';
import {
  BREAKERS,
  countHit,
  digestOf,
  DRILL_TRIGGER,
  DRILL_WRITE,
  LIMITS,
  operationIdOf,
  operationStream,
  placeStop,
  ROSTER,
  signInStream,
  STOPS,
  TOKENS,
} from '@countersign/core';
import { openLog } from '@countersign/host/log';
import { allEventsIn } from '@countersign/log';

export { createSignInLink } from '@countersign/host/tokens';
export { openLog };

/** A snapshot can come only at the start of an append, so these are no longer than the gap between two. */
const ITEMS_PER_APPEND = 250;
const PROPOSALS_PER_OPERATION = 100;
const BREAKER = { name: 'authorization_error', threshold: 1000, windowMs: 3_600_000, shadow: false };
const HITS_IN_WINDOW = 500;

const hex = (length) => randomBytes(length / 2).toString('hex');
const range = (from, to) => Array.from({ length: to - from }, (_, index) => from + index);

function setAndLifted(scope, trigger) {
  const stopId = `stop_${hex(12)}`;
  const order = {
    stopId,
    scope,
    by: 'oncall',
    trigger,
    evidence: [],
    reason: 'A line of reasons. '.repeat(5),
  };
  return [...placeStop(STOPS.kind.initial, order), { type: 'StopLifted', data: { stopId, by: 'oncall' } }];
}

/** An operation whose every proposal was superseded by the next, and whose last was cancelled. */
function revisionsLike({ event, payload }, operationId) {
  const idOf = (place) => `${operationId}-${place}`;
  return range(1, PROPOSALS_PER_OPERATION + 1).flatMap((place) => {
    const proposalId = idOf(place);
    const details = { ...payload.value, review: { ...payload.value.review, proposalId } };
    const digest = digestOf(details.nonce, details.review);
    const data = { ...event.data, proposalId, digest, revises: place > 1 ? idOf(place - 1) : null };
    const end =
      place < PROPOSALS_PER_OPERATION
        ? { type: 'ProposalSuperseded', data: { proposalId, supersededBy: idOf(place + 1) } }
        : { type: 'ProposalCancelled', data: { proposalId, code: 'cancelled', by: ['payer'] } };
    return [{ type: 'ProposalMade', data, payload: details }, end];
  });
}

/** The log must have one limit's ledger, one breaker's hits, and a proposal to copy. Returns a much revised one's id. */
export async function fill(options, count, proposalId) {
  const log = await openLog(options);
  const journalOf = (signer) => log.signer(signer).journal;
  async function add(signer, stream, eventsAt) {
    const journal = journalOf(signer);
    for (let from = 0; from < count; from += ITEMS_PER_APPEND) {
      const indexes = range(from, Math.min(count, from + ITEMS_PER_APPEND));
      await journal.record(stream, () => indexes.flatMap(eventsAt));
    }
  }
  const streamsByType = new Map();
  for await (const { type, stream } of allEventsIn(log.reader.store)) streamsByType.set(type, stream);

  await add('approval', STOPS, (index) => setAndLifted({ target: `order/old-${index}` }, null));
  await add('approval', STOPS, () => setAndLifted({ action: DRILL_WRITE.action }, DRILL_TRIGGER));
  const executor = 'an executor';
  await add('executor', ROSTER, () => ({
    type: 'DrillAnswered',
    data: { executor, stopId: `stop_${hex(12)}`, barred: true },
  }));
  await journalOf('executor').record(ROSTER, () => [{ type: 'ExecutorLeft', data: { executor } }]);
  await add('admin', TOKENS, () => ({
    type: 'TokenIssued',
    data: {
      tokenId: `token_${hex(12)}`,
      name: 'payer',
      kind: 'agent',
      expiresAtMs: null,
      tokenHash: hex(64),
    },
  }));
  await add('approval', signInStream(log.logId, 'oncall'), () => ({
    type: 'SignedIn',
    data: { sessionId: `session_${hex(12)}`, name: 'oncall', groups: [], linkHash: null, tokenHash: hex(64) },
  }));

  const breaker = { kind: BREAKERS, name: streamsByType.get('BreakerCounted') };
  let recorded = [];
  await add('proposer', breaker, (index) => {
    const timeMs = Date.now() - ((count - index) * BREAKER.windowMs) / HITS_IN_WINDOW;
    const event = countHit({ recorded }, { proposalId: `${hex(24)}-1`, attempt: 0, timeMs }, BREAKER);
    recorded = BREAKERS.evolve(recorded, event);
    return event;
  });

  const sliceMs = 24 * 60_000;
  const lastSliceEndMs = Math.ceil(Date.now() / sliceMs) * sliceMs;
  await add('executor', { kind: LIMITS, name: streamsByType.get('LimitReserved') }, (index) => {
    // Only the last ledger is ever read, so only it has all its slices.
    const spent = range(0, index === count - 1 ? 60 : 1).map((age) => ({
      sliceEndMs: lastSliceEndMs - age * sliceMs,
      amount: Math.ceil(index / 60),
    }));
    return {
      type: 'LimitReserved',
      data: { limit: 'daily-payments', proposalId },
      payload: { spent, reserved: [] },
    };
  });

  const [made] = await log.reader.store.read(operationStream(operationIdOf(proposalId)).name);
  const operationIds = range(0, Math.ceil(count / PROPOSALS_PER_OPERATION)).map(() => hex(24));
  for (const id of operationIds)
    await journalOf('proposer').record(operationStream(id), () => revisionsLike(made, id));
  await log.close();
  return `${operationIds[0]}-${PROPOSALS_PER_OPERATION}`;
}
