import { HANDOFFS } from '../authority/handoffs.ts';
import { PASSKEYS } from '../authority/passkeys.ts';
import { SIGN_IN_KINDS } from '../authority/sign-ins.ts';
import { STANDING_KINDS } from '../authority/standing-streams.ts';
import { TOKENS } from '../authority/tokens.ts';
import { BREAKERS } from '../containment/breakers.ts';
import { DRILL_KINDS } from '../containment/drills.ts';
import { INCIDENTS } from '../containment/incidents.ts';
import { LEDGER_BOOKS, LIMITS } from '../containment/limits.ts';
import { STOPS } from '../containment/stops.ts';
import { HOLDS, OVERFLOWS } from '../execution/holds.ts';
import { TASKS } from '../execution/task-writes.ts';
import { INTAKE_KINDS } from '../messaging/intake.ts';
import { NOTIFICATION_KINDS } from '../messaging/notifications.ts';
import { OPERATIONS } from '../operation/evolve.ts';
import { INTENT_KINDS } from '../repeats/intents.ts';
import { ACTIVATION_RECORD_KINDS } from './activation-records.ts';
import { ACTIVATIONS } from './activations.ts';
import { findSignatureFault } from './chain.ts';
import { CHECKPOINT_KINDS } from './checkpoints.ts';
import { CREDENTIAL_PRINTS } from './credential-prints.ts';
import { FORMAT_VERSION, type Keyring, type SignedEvent, type SignerName } from './event.ts';
import { lineageOf } from './lineage.ts';
import { PROBES } from './probes.ts';
import { permittedSigners, type AnyStreamKind, type Draft, type Stream, type StreamKind } from './stream.ts';
import { TRUST } from './trust.ts';
import { hashUnverified } from './unreadable.ts';

const KINDS: readonly AnyStreamKind[] = [
  OPERATIONS,
  HOLDS,
  OVERFLOWS,
  TASKS,
  LIMITS,
  LEDGER_BOOKS.kind,
  BREAKERS,
  STOPS.kind,
  TOKENS.kind,
  PASSKEYS.kind,
  ACTIVATIONS.kind,
  ...ACTIVATION_RECORD_KINDS,
  PROBES.kind,
  CREDENTIAL_PRINTS.kind,
  TRUST.kind,
  ...STANDING_KINDS,
  HANDOFFS,
  INCIDENTS.kind,
  ...[CHECKPOINT_KINDS, DRILL_KINDS, INTAKE_KINDS, INTENT_KINDS, NOTIFICATION_KINDS, SIGN_IN_KINDS].flat(),
];

/** The stream with this name, for readers of the whole log. Undefined if Countersign writes no such stream. */
export function streamNamed(name: string): Stream<unknown, Draft> | undefined {
  const kind = KINDS.find((candidate) => candidate.name === lineageOf(name).replace(/-[0-9a-f]{24}$/, ''));
  // These two have no successors.
  if (name !== lineageOf(name) && (kind === OPERATIONS || kind === TRUST.kind)) return undefined;
  return kind && { kind: kind as StreamKind<unknown, Draft>, name };
}

export function signersOf({ stream, type }: SignedEvent): readonly SignerName[] | undefined {
  const kind = streamNamed(stream)?.kind;
  return kind && permittedSigners(kind, type);
}

const EVENT_TYPES = new Set(KINDS.flatMap(({ signers }) => Object.keys(signers)));

/**
 * Whether a newer release wrote this event. An unknown type with a valid signature cannot be a forgery. A later
 * format may be signed in a way that this release cannot check, so its format number is believed.
 */
export const isFromNewerRelease = (event: SignedEvent, keyring: Keyring): boolean =>
  event.format > FORMAT_VERSION ||
  (!EVENT_TYPES.has(event.type) && findSignatureFault(event, hashUnverified(event), keyring) === undefined);
