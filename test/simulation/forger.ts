// Someone who holds one service's key, and can write to the store and the bus.
import { TOPICS } from '@countersign/bus';
import { hashEvent, signEvent } from '@countersign/core';
import { EVENTS, FORGER } from './history.ts';
import { kernel } from './kernel.ts';
import { keyOf, LOG_ID, tokenIdOf } from './keys.ts';

const SERVICE_KEYS = ['proposer', 'policy', 'approval', 'executor', 'projector'];

/** The events are flawless, except that this key may not sign them. */
function forge({ log, cluster }, stream, drafts) {
  const { random } = kernel;
  const signer = random.pick(SERVICE_KEYS.filter((name) => !EVENTS[drafts[0].type].signers.includes(name)));
  for (const draft of drafts) {
    const last = log.streamOf(stream).at(-1).event;
    const after = { revision: last.revision, hash: hashEvent(last) };
    const unsigned = { ...draft, logId: LOG_ID, stream, after, id: random.uuid() };
    log.append([signEvent({ ...unsigned, timeMs: cluster.admin.clockMs() }, keyOf(signer)).stored], FORGER);
    kernel.note(`forged: ${draft.type}`, `${stream} with the ${signer} key`);
  }
}

export function forgeProgress(run, { id: proposalId, stream, status, digest }) {
  const { hash: configurationHash } = run.deployedConfiguration;
  const stopsRevision = run.log.streamOf('stops').length - 1;
  const grant = { proposalId, digest, lane: proposalId, stopsRevision, configurationHash };
  const voteOf = (name) => {
    const voter = { name, roles: ['approver'], groups: [], tokenId: tokenIdOf(name), handoffId: null };
    return { type: 'VoteCast', data: { proposalId, digest, voter, configurationHash } };
  };
  const by = ['ann', 'ben'];
  const expiresAtMs = run.cluster.admin.clockMs() + 3_600_000;
  const drafts = {
    proposed: [{ type: 'ProposalAllowed', data: { ...grant, rules: ['small'], expiresAtMs } }],
    pending: [...by.map(voteOf), { type: 'ProposalApproved', data: { ...grant, by } }],
    unknown: [{ type: 'EffectRuledOut', data: { proposalId, code: 'resolved', by: ['opal'] } }],
  }[status];
  if (drafts) forge(run, stream, drafts);
}

export function forgeResume(run, stopId) {
  forge(run, 'stops', [{ type: 'StopLifted', data: { stopId, by: 'opal' } }]);
}

/** Tells any service that the proposal is approved. */
export function forgeMessage({ cluster }, { id, events }) {
  const { random } = kernel;
  const event = { ...events[0].event, type: 'ProposalApproved', revision: random.between(0, 9) };
  const topic = random.pick([TOPICS.executions, TOPICS.executions, TOPICS.proposals, TOPICS.approvals]);
  kernel.note('forged: message', `${topic} ${id}`);
  cluster.bus.deliver({ topic, key: `lane-${random.between(0, 9)}`, event });
}
