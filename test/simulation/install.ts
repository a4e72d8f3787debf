// Writes to the log with no process and no fault in between.
import { hashEvent, sha256, signEvent, TOKENS, TRUST } from '@countersign/core';
import { kernel } from './kernel.ts';
import { LOG_ID, tokenIdOf } from './keys.ts';
import { RULES } from './rules.ts';
import { tokenSignedBy } from './stand-ins/jose.ts';

export function appendDirectly({ log, cluster }, { stream, key, writer }, drafts) {
  for (const draft of drafts) {
    const last = log.streamOf(stream).at(-1)?.event;
    const after = last && { revision: last.revision, hash: hashEvent(last) };
    const unsigned = { logId: LOG_ID, stream, after, id: kernel.random.uuid(), ...draft };
    log.append([signEvent({ timeMs: cluster.admin.clockMs(), ...unsigned }, key).stored], writer);
  }
}

/** What a log holds before the first request: the record of its secret, and a token for everyone. */
export function install(run) {
  const admin = { key: run.keys.present.admin, writer: run.cluster.admin };
  const names = { type: 'NamesKeyed', data: { fingerprint: 'simulated', hasUnkeyedPast: false } };
  appendDirectly(run, { stream: TRUST.name, ...admin }, [names]);

  const { agents, people } = RULES.usual;
  const issued = Object.keys({ ...agents, ...people }).map((name) => {
    const [tokenId, kind] = [tokenIdOf(name), name in agents ? 'agent' : 'person'];
    const token = tokenSignedBy(admin.key.id, {
      kind,
      name,
      groups: [],
      tokenIds: [tokenId],
      expiresAtMs: null,
    });
    run.tokens.set(name, token);
    return {
      type: 'TokenIssued',
      data: { tokenId, name, kind, expiresAtMs: null, tokenHash: sha256(token) },
    };
  });
  appendDirectly(run, { stream: TOKENS.name, ...admin }, issued);
}
