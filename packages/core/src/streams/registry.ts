import { OPERATIONS } from '../operation/evolve.ts';
import type { AnyStreamKind, Draft, Stream, StreamKind } from '../stream.ts';
import { HANDOFFS } from '../trust/handoffs.ts';
import { TRUST } from '../trust/stream.ts';
import { ACTIVATIONS } from './activations.ts';
import { BREAKERS } from './breakers.ts';
import { CHECKPOINT_KINDS } from './checkpoints.ts';
import { DRILL_KINDS } from './drills.ts';
import { HOLDS, OVERFLOWS } from './holds.ts';
import { INTAKE_KINDS } from './intake.ts';
import { INTENT_KINDS } from './intents.ts';
import { LEDGER_BOOKS, LIMITS } from './limits.ts';
import { NOTIFICATION_KINDS } from './notifications.ts';
import { PROBES } from './probes.ts';
import { SIGN_IN_KINDS } from './sign-ins.ts';
import { STOPS } from './stops.ts';
import { TOKENS } from './tokens.ts';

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
  ...[CHECKPOINT_KINDS, DRILL_KINDS, INTAKE_KINDS, INTENT_KINDS, NOTIFICATION_KINDS, SIGN_IN_KINDS].flat(),
];

/** For readers of the whole log. Nothing, if Countersign writes no stream of such a name. */
export function streamNamed(name: string): Stream<unknown, Draft> | undefined {
  const kind = KINDS.find((candidate) => candidate.name === name.replace(/-[0-9a-f]{24}$/, ''));
  return kind && { kind: kind as StreamKind<unknown, Draft>, name };
}
