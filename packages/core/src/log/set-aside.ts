import { SetAsideError } from '../errors.ts';
import { operationIdOfStream } from '../operation/evolve.ts';
import { isJsonArray, isJsonObject } from '../values/json.ts';
import type { SignedEvent } from './event.ts';
import { streamNamed } from './registry.ts';
import type { Trust } from './trust.ts';

/** The stream that now stands for this one. Throws if it was set aside and nothing took its place. */
export function currentNameOf({ setAside }: Pick<Trust, 'setAside'>, stream: string): string {
  const record = setAside.get(stream);
  if (!record) return stream;
  if (record.successor === undefined) throw new SetAsideError(stream);
  return currentNameOf({ setAside }, record.successor);
}

/** An operation gets none, since its key would then count as new. Nor does a stream that Countersign never writes. */
export const needsSuccessor = (stream: string): boolean =>
  streamNamed(stream) !== undefined && operationIdOfStream(stream) === undefined;

export interface Consequence {
  /** What was lost could let a write through, so all are stopped until an operator resumes. */
  readonly stopsWrites?: true;
  readonly notice: string;
}

const UNDERCOUNTS =
  'may count too little for one `window`. Before you resume, lower `max` for that long by what your targets show was spent.';

const CONSEQUENCES: Readonly<Record<string, Consequence>> = {
  operation: {
    notice:
      'Its targets are free, what it reserved under a limit counts as spent, and its key is refused for good.',
  },
  stops: {
    stopsWrites: true,
    notice: 'The earlier stops are forgotten. Before you resume, set again those that should still hold.',
  },
  tokens: {
    notice:
      'No earlier token, Kafka key, handoff, session, passkey or vote counts. Make tokens again with `countersign token create`.',
  },
  passkeys: { notice: 'No earlier passkey counts, nor a vote that one signed. Enrol them again.' },
  configuration: {
    notice:
      'No configuration is active until you start, reload or run `countersign activate`. Rename nothing in that step, since no stop would follow the new name.',
  },
  limit: { stopsWrites: true, notice: `The limit that this ledger belongs to ${UNDERCOUNTS}` },
  ledgers: { stopsWrites: true, notice: `Each limit that was ever edited or renamed ${UNDERCOUNTS}` },
  target: {
    notice: 'Writes that have started on this target still hold it. Earlier writes to it cannot be undone.',
  },
  overflow: { notice: 'The writes that waited for this target may take their turns in another order.' },
  standing: { notice: 'Every standing approval has ended, so people are asked again.' },
  'standing-uses': { notice: 'The standing approval whose uses it counted has ended.' },
  task: { notice: 'Proposals of this task are denied where a check or a rule reads `earlier`.' },
  breaker: { notice: 'This breaker counts from zero.' },
  intent: { notice: 'A repeat of this write that comes without a key may count as new, and run again.' },
  'sign-ins': { notice: "This person's sessions, and the votes cast in them, no longer count." },
  'credential-prints': {
    notice: 'An earlier token that a target echoes may no longer be removed. Revoke those.',
  },
  'agent-key': { notice: 'This Kafka key no longer works.' },
  checkpoints: { notice: 'The next checkpoint counts the log from its start. Keep that one elsewhere.' },
};

export const consequenceOf = (stream: string): Consequence =>
  CONSEQUENCES[streamNamed(stream)?.kind.name ?? ''] ?? { notice: 'No write depends on what it held.' };

export const UNKNOWN_ROWS: Consequence = {
  stopsWrites: true,
  notice:
    'Nobody knows what the missing rows held. Before you resume, repeat any stop, revocation or key rotation that the log no longer shows, and check your targets: a lost key counts as new, and limits may count too little.',
};

/**
 * The tokens, passkeys and sessions on which an event rests, with the person who used them. A lost revocation may have named any
 * of them. The event is not verified, which is safe because a forged one can only cause more to be revoked.
 */
export function credentialsBehind({ type, data }: SignedEvent): { tokenId: string; person?: string }[] {
  const named = (tokenId: unknown, person?: unknown) =>
    typeof tokenId === 'string' ? [{ tokenId, ...(typeof person === 'string' && { person }) }] : [];
  if (type === 'ProposalMade' && isJsonArray(data.tokenIds)) return named(data.tokenIds.at(-1));
  if (type === 'VoteCast' && isJsonObject(data.voter)) return named(data.voter.tokenId, data.voter.name);
  if (type === 'PasskeyInvited') return named(data.passkeyId);
  return type === 'SignedIn' ? named(data.sessionId, data.name) : [];
}
