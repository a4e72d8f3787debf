import { HANDOFFS } from '../authority/handoffs.ts';
import { SIGN_IN_KINDS } from '../authority/sign-ins.ts';
import { TOKENS } from '../authority/tokens.ts';
import { BREAKERS } from '../containment/breakers.ts';
import { DRILL_KINDS } from '../containment/drills.ts';
import { INCIDENTS } from '../containment/incidents.ts';
import { LEDGER_BOOKS, LIMITS } from '../containment/limits.ts';
import { STOPS } from '../containment/stops.ts';
import { HOLDS, OVERFLOWS } from '../execution/holds.ts';
import { INTAKE_KINDS } from '../messaging/intake.ts';
import { NOTIFICATION_KINDS } from '../messaging/notifications.ts';
import { OPERATIONS } from '../operation/evolve.ts';
import { INTENT_KINDS } from '../repeats/intents.ts';
import { ACTIVATIONS } from './activations.ts';
import { CHECKPOINT_KINDS } from './checkpoints.ts';
import { PROBES } from './probes.ts';
import type { AnyStreamKind, Draft, Stream, StreamKind } from './stream.ts';
import { TRUST } from './trust.ts';

const KINDS: readonly AnyStreamKind[] = [
  OPERATIONS,
  HOLDS,
  OVERFLOWS,
  LIMITS,
  LEDGER_BOOKS.kind,
  BREAKERS,
  STOPS.kind,
  TOKENS.kind,
  ACTIVATIONS.kind,
  PROBES.kind,
  TRUST.kind,
  HANDOFFS,
  INCIDENTS.kind,
  ...[CHECKPOINT_KINDS, DRILL_KINDS, INTAKE_KINDS, INTENT_KINDS, NOTIFICATION_KINDS, SIGN_IN_KINDS].flat(),
];

/** For readers of the whole log. Nothing, if Countersign writes no stream of such a name. */
export function streamNamed(name: string): Stream<unknown, Draft> | undefined {
  const kind = KINDS.find((candidate) => candidate.name === name.replace(/-[0-9a-f]{24}$/, ''));
  return kind && { kind: kind as StreamKind<unknown, Draft>, name };
}
