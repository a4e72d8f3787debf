import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import {
  digestOf,
  EMPTY_TALLY,
  extendTally,
  hashedId,
  sha256,
  SIGNERS,
  signEvent,
  streamNamed,
} from '@countersign/core';
import { createKeys, readKeyring, readSigningKey } from '@countersign/log';

const CONFIGURATION_HASH = sha256('a configuration');
const FINANCE = { rule: 'refunds', role: 'finance', quorum: 1, byRequester: false };

/** Neighbours in one stream can share an append. */
function runsOf(events) {
  const runs = [];
  for (const stored of events) {
    if (runs.at(-1)?.[0].event.stream === stored.event.stream) runs.at(-1).push(stored);
    else runs.push([stored]);
  }
  return runs;
}

/**
 * Signs any history with a data folder's real keys, whether or not the services would write it.
 * `pending` collects the events, for the caller to append.
 */
export function historyIn(dataFolder, startMs = Date.now() - 60_000, configurationHash = CONFIGURATION_HASH) {
  const keysFolder = join(dataFolder, 'keys');
  createKeys(keysFolder);
  const keyring = readKeyring(join(keysFolder, 'keyring.json'));
  const { logId } = keyring;
  const keys = Object.fromEntries(SIGNERS.map((name) => [name, readSigningKey(keysFolder, name, keyring)]));
  const heads = new Map();
  let lastEventId;

  function add(stream, type, data, value?, signer = streamNamed(stream).kind.signers[type][0]) {
    const payload = value && { salt: randomUUID().replaceAll('-', ''), value };
    const draft = { logId, stream, type, data, payload, id: randomUUID(), timeMs: history.nowMs++ };
    const { stored, head } = signEvent({ ...draft, after: heads.get(stream) }, keys[signer]);
    heads.set(stream, head);
    history.tally = extendTally(history.tally, head.hash);
    history.pending.push(stored);
    lastEventId = draft.id;
  }

  function propose(options = {}) {
    const { target = 'order/1', effect = 'irreversible', note = 'A private note.', context = {} } = options;
    const { operationId = hashedId(logId, randomUUID()), place = 1, undoes = null } = options;
    const [stream, proposalId] = [`operation-${operationId}`, `${operationId}-${place}`];
    const agent = { name: 'support-bot', owner: 'owner', onBehalfOf: options.onBehalfOf ?? null };
    const action = { name: 'refund_order', definitionHash: sha256('an action'), effect, connection: 'shop' };
    const args = { amount_cents: 1200, note };
    const review = {
      ...{ proposalId, agent, context, args, source: null, editors: [], undoes, action, targets: [target] },
      observed: { order: { state: 'paid', total_cents: 9000, refunded_cents: 0, version: 1 } },
      ...(options.isOwnersEdit && { editors: ['owner'], keptRequirements: [FINANCE] }),
      summary: `Refund ${target}: ${note}`,
      request: { method: 'POST', url: `https://shop.example/${target}/refunds`, body: args },
    };
    const nonce = randomUUID();
    const digest = digestOf(nonce, review);
    const lane = hashedId(logId, 'target', target);
    const then = (type, data = {}, value?, signer?) => {
      add(stream, type, { proposalId, ...data }, value, signer);
      return steps;
    };
    const stopsRevision = () => heads.get('stops')?.revision ?? -1;
    const deadline = () => ({ configurationHash, rules: ['refunds'], expiresAtMs: history.nowMs + 900_000 });
    const steps = {
      ...{ id: proposalId, operationId, stream, add: then },
      allow: () => then('ProposalAllowed', { ...deadline(), digest, lane, stopsRevision: stopsRevision() }),
      ask: (more?) => then('ApprovalRequested', { ...deadline(), requirements: [{ ...FINANCE, ...more }] }),
      vote(name = 'reviewer', roles = ['finance'], more?) {
        const voter = { name, roles, groups: [], tokenId: 'token_0123456789ab', handoffId: null };
        return then('VoteCast', { digest, voter, configurationHash, ...more });
      },
      approve: (more?) =>
        then('ProposalApproved', { digest, lane, stopsRevision: stopsRevision(), by: ['reviewer'], ...more }),
      take() {
        add(`target-${lane}`, 'TargetTaken', { holders: [{ proposalId, conditional: true }] });
        return steps;
      },
      start(attempt = 1) {
        const lease = { leaseUntilMs: history.nowMs + 13_000, repeatableUntilMs: 0 };
        return then('ExecutionStarted', { digest, attempt, ...lease, credential: 'shop.write' });
      },
      doubt: (listeningUntilMs = 0, signer?) =>
        then('OutcomeBecameUnknown', { code: 'no_answer', listeningUntilMs }, undefined, signer),
      succeed: (result = { id: 're_1', note }) => then('ExecutionSucceeded', {}, { result }),
      /** All that is left of an ordinary refund once it has been asked about. */
      finish: () => steps.vote().approve().take().start().succeed(),
    };
    const facts = {
      ...{ agent: agent.name, action: action.name, effect, connection: 'shop', configurationHash, undoes },
      ...{ digest: options.digest ?? digest, contentHash: sha256(nonce), originHash: hashedId(logId, agent) },
      ...{ targetKeys: [lane], tokenIds: ['token_ba9876543210'], revises: null, traceparent: null },
    };
    return then('ProposalMade', facts, { nonce, review, action: action.name, scope: [['order/**']] });
  }

  const history = {
    ...{ keyring, keys, add, propose, pending: [], nowMs: startMs, tally: EMPTY_TALLY },
    checkpoint: () => add('checkpoints', 'CheckpointSigned', { ...history.tally, lastEventId }),
    stop(scope = {}) {
      const stopId = `stop_${randomUUID().slice(0, 8)}`;
      add(
        'stops',
        'StopSet',
        { stopId, scope, by: 'oncall', trigger: null, evidence: [] },
        { reason: 'Why.' },
      );
      return { stopId, lift: () => add('stops', 'StopLifted', { stopId, by: 'oncall' }) };
    },
    async saveTo(store) {
      for (const run of runsOf(history.pending.splice(0))) await store.append(run);
    },
  };
  return history;
}
