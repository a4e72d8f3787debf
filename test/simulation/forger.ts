// Someone who holds one service's key or a retired one, and can write to the store and the bus.
import { TOPICS } from '@countersign/bus';
import { send } from './client.ts';
import { EVENTS, FORGER } from './history.ts';
import { kernel } from './kernel.ts';
import { keyWithId, signerOf, SIGNERS, tokenIdOf } from './keys.ts';
import { appendDirectly } from './install.ts';
import { tokenSignedBy } from './stand-ins/jose.ts';

/** The events are flawless, except that this key may not sign them. */
function forge(run, stream, drafts) {
  const { signers } = EVENTS[drafts[0].type];
  const signer = kernel.random.pick(SIGNERS.filter((name) => name !== 'admin' && !signers.includes(name)));
  appendDirectly(run, { stream, key: run.keys.present[signer], writer: FORGER }, drafts);
  kernel.note(`forged: ${drafts.at(-1).type}`, `${stream} with the ${signer} key`);
}

const retiredKeyOf = ({ history }, signers) =>
  [...history.retiredKeyIds].find((id) => signers.includes(signerOf(id)));

/** The events that would move a proposal on. */
function progressOf(run, { id: proposalId, status, digest }) {
  const { hash: configurationHash } = run.deployedConfiguration;
  const stopsRevision = run.log.streamOf('stops').length - 1;
  const grant = { proposalId, digest, lane: proposalId, stopsRevision, configurationHash };
  const voteOf = (name) => {
    const voter = { name, roles: ['approver'], groups: [], tokenId: tokenIdOf(name), handoffId: null };
    return { type: 'VoteCast', data: { proposalId, digest, voter, configurationHash } };
  };
  const by = ['ann', 'ben'];
  const expiresAtMs = run.cluster.admin.clockMs() + 3_600_000;
  return {
    proposed: [{ type: 'ProposalAllowed', data: { ...grant, rules: ['small'], expiresAtMs } }],
    pending: [...by.map(voteOf), { type: 'ProposalApproved', data: { ...grant, by } }],
    unknown: [{ type: 'EffectRuledOut', data: { proposalId, code: 'resolved', by: ['opal'] } }],
  }[status];
}

export function forgeProgress(run, proposal) {
  const drafts = progressOf(run, proposal);
  if (drafts) forge(run, proposal.stream, drafts);
}

/** Here the key is the right service's, and only its retirement stands against it. */
export function useRetiredKey(run, proposal) {
  const drafts = progressOf(run, proposal);
  const keyId = drafts && retiredKeyOf(run, EVENTS[drafts[0].type].signers);
  if (!keyId) return;
  appendDirectly(run, { stream: proposal.stream, key: keyWithId(keyId), writer: FORGER }, drafts);
  kernel.note('forged: with a retired key', `${proposal.stream} with ${keyId}`);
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

/** Votes with a token that has an approver's claims and the admin's signature, but was never issued. */
export function forgeVoter(run, { id, digest }) {
  const { kid, jti, ...claims } = JSON.parse(run.tokens.get('ann'));
  kernel.note('forged: token');
  send(run, { route: 'approve', who: 'thief', token: tokenSignedBy(kid, claims), id, body: { digest } });
}

/** Proposes with a handoff that a retired key of the proposer has signed. */
export function forgeHandoff(run, { action, args, key }) {
  const keyId = retiredKeyOf(run, ['proposer']);
  if (!keyId) return;
  const token = tokenSignedBy(keyId, {
    kind: 'handoff',
    name: 'desk',
    tokenIds: ['handoff_000000000000', tokenIdOf('desk')],
    expiresAtMs: run.cluster.admin.clockMs() + 3_600_000,
    narrowing: { scope: [], context: {}, onBehalfOf: null },
  });
  kernel.note('forged: handoff');
  send(run, { route: 'propose', who: 'thief', token, body: { action, args, key } });
}
