// What each recorded code means, in words for people. An event's own `message` is written for the agent.
import type { Status } from './proposal.ts';

export const CAUSE_KINDS = [
  'person',
  'agent',
  'revision',
  'policy',
  'check',
  'authority',
  'limit',
  'stop',
  'hold',
  'drift',
  'deadline',
  'preview',
  'target',
  'fault',
  'step',
] as const;
export type CauseKind = (typeof CAUSE_KINDS)[number];

export interface Cause {
  readonly kind: CauseKind;
  /** A few words for a row of a list. */
  readonly brief: string;
  /** Says only why. What became of the proposal is for its status to say. */
  readonly sentence: string;
  /**
   * Present if the recorded message tells more than the sentence. A message of `ours` may hold advice for the agent. One
   * of `theirs` was written by a person, in the configuration or by a module.
   */
  readonly message?: 'ours' | 'theirs';
}

const cause = (kind: CauseKind, brief: string, sentence: string, message?: Cause['message']): Cause => ({
  kind,
  brief,
  sentence,
  message,
});

type Causes = Readonly<Record<string, Cause>>;

const DENIALS: Causes = {
  unknown_tool: cause('authority', 'no such action', 'The agent does not have this action.'),
  out_of_scope: cause('authority', 'out of scope', 'The agent may not act on this target.', 'ours'),
  token_revoked: cause('authority', 'token revoked', 'The token that made this proposal has been revoked.'),
  approval_withdrawn: cause(
    'authority',
    'approval no longer valid',
    'The approval was no longer valid when it came to be used.',
    'ours',
  ),
  forged_vote: cause(
    'authority',
    'forged vote',
    "A vote does not bear the signature of its voter's passkey. Someone may have stolen the approval service's key.",
  ),
  not_in_plan: cause(
    'authority',
    'not in its plan',
    "It claims to be a step of a plan that does not hold it. Someone may have stolen a service's key.",
  ),
  plan_halted: cause(
    'step',
    'its plan had stopped',
    'Its plan was withdrawn or had stopped before its turn.',
  ),
  not_plannable: cause('check', 'cannot be planned', 'A step cannot be part of a plan.', 'ours'),
  plan_too_large: cause(
    'check',
    'plan too large',
    'The plan and the state that it shows are too large.',
    'ours',
  ),
  duplicate: cause(
    'hold',
    'already proposed',
    "Another write has the key that a step's action derives.",
    'ours',
  ),
  invalid_arguments: cause('check', 'invalid arguments', 'The arguments do not fit the action.', 'ours'),
  idempotency_key_required: cause(
    'check',
    'no key',
    'The agent sent no key, so a retry could not have been told from a second write.',
  ),
  version_mismatch: cause(
    'drift',
    'outdated version',
    'The agent worked from another version than the one that the target is at.',
    'ours',
  ),
  target_changed: cause(
    'drift',
    'target changed',
    'The target may no longer be as the write left it.',
    'ours',
  ),
  observation_failed: cause('target', 'state unreadable', "The target's state could not be checked.", 'ours'),
  policy_denied: cause('policy', 'against policy', 'A rule of the policy forbids it.', 'theirs'),
  policy_error: cause(
    'fault',
    'configuration fault',
    'The configuration has a fault, which an operator must look into.',
    'ours',
  ),
  limit_exceeded: cause('limit', 'over a limit', 'A limit has no room for it.', 'ours'),
  target_unresolved: cause(
    'hold',
    'earlier write unknown',
    'Another write to this target had an unknown outcome, and held the target.',
  ),
  earlier_unresolved: cause(
    'hold',
    'earlier write open',
    'It depends on an earlier write of the same task, whose outcome was not known.',
  ),
  earlier_unknown: cause(
    'fault',
    'history unknown',
    'It depends on what its task had done, and that was not known.',
  ),
  already_done: cause('hold', 'already done', 'An earlier proposal of the same write took effect after all.'),
  record_incomplete: cause(
    'fault',
    'damaged record',
    'What is recorded for this proposal does not match its digest.',
  ),
};

/** Why a request certainly had no effect. */
const FAILURES: Causes = {
  target_refused: cause('target', 'refused by the target', 'The target refused it.', 'ours'),
  not_found: cause('target', 'not found', 'The target did not find what it refers to.', 'ours'),
  target_unauthorized: cause(
    'target',
    'access refused',
    'The target did not give Countersign access.',
    'ours',
  ),
  target_unreachable: cause('target', 'target unreachable', 'The target could not be reached.', 'ours'),
  target_error: cause('target', 'error at the target', 'The target reported an error.', 'ours'),
  rate_limited: cause('target', 'target busy', 'The target asked for a pause.', 'ours'),
  never_arrived: cause('target', 'never arrived', 'The target has no record of this write.'),
  credential_missing: cause('fault', 'no credential', 'Countersign has no credential for this target.'),
  store_unavailable: cause('fault', 'log unavailable', "Countersign's own log could not be used."),
  not_handed_over: cause('fault', 'not handed over', 'The agent was not told in time that it may start.'),
  not_performed: cause('agent', 'not performed', 'The agent reported that this had no effect.'),
  read_unfinished: cause('agent', 'not finished', 'The agent did not report this read as done.'),
  executor_delayed: cause('fault', 'held up', 'Countersign was held up before it could send this.'),
};

const UNKNOWNS: Causes = {
  no_answer: cause('target', 'no clear answer', 'The target gave no clear answer.'),
  error_reply: cause(
    'target',
    'error reply',
    'The target answered with an error, and may have done part of this first.',
  ),
  accepted: cause(
    'target',
    'not yet confirmed',
    'The target has taken this, and has not yet said that it is done.',
  ),
  verify_failed: cause(
    'target',
    'not as intended',
    'The target reported success, but did not end up as intended.',
  ),
  doubtful_refusal: cause(
    'target',
    'doubtful refusal',
    "The target refused, but it may have refused a proxy's repeat of a request that had worked.",
  ),
  rate_limited: cause('target', 'target busy', 'The target asked for a pause, perhaps after it had acted.'),
  manual: cause('person', 'by hand', 'A person is to do this by hand, and then record the outcome.'),
  agent_silent: cause(
    'agent',
    'no report',
    'The agent was told that it may start, and has not said what came of it.',
  ),
  agent_unsure: cause(
    'agent',
    'agent unsure',
    'The agent reported that it does not know whether this took effect.',
  ),
  restored: cause(
    'fault',
    'log restored',
    'The log was restored from a backup, and this may have run since the backup was taken.',
  ),
};

const resolved = cause('person', 'resolved by hand', 'An operator looked into it, and recorded the outcome.');
const stopped = cause('stop', 'stopped', 'A stop covered this write.');
const expired = cause('deadline', 'expired', 'Time ran out before it could run.');

const CAUSES: Readonly<Partial<Record<Status, Causes>>> = {
  // A write that is held back at the last moment is put off first, under the code that then ends it.
  approved: { ...DENIALS, ...FAILURES, stopped, expired },
  unknown: UNKNOWNS,
  executed: {
    resolved,
    late_effect: cause(
      'target',
      'took effect late',
      'Success was reported after this had been recorded as having no effect.',
    ),
  },
  denied: DENIALS,
  rejected: { rejected: cause('person', 'rejected', 'A person who was asked said no.', 'theirs') },
  expired: { expired },
  cancelled: { cancelled: cause('person', 'cancelled', 'It was withdrawn before it ran.') },
  stale: {
    ...DENIALS,
    stale: cause('drift', 'stale', 'Something that the proposal showed has changed since.'),
  },
  stopped: { stopped },
  previewed: { previewed: cause('preview', 'previewed', 'This action is in preview, and is never sent.') },
  // The first release recorded a write whose lease ran out before it was sent as `failed` and `expired`.
  failed: { ...FAILURES, resolved, expired },
};

/** A check in the configuration and a module both choose their own codes. */
const FAILED_CHECK = cause('check', 'failed a check', "It failed one of the action's checks.", 'theirs');
const OWN_REFUSAL = cause('target', 'refused by the target', 'The target refused it.', 'theirs');

/** A plan ends with the code of its step, which means nothing beside the plan's own status. */
const STEP_DID_NOT_RUN = cause('step', 'a step did not run', 'It ended at a step that did not run.', 'ours');

export interface Caused {
  readonly status: string;
  readonly code?: string;
  readonly facts?: { readonly plan?: object };
}

/** Undefined unless Countersign itself records this code with this status. */
export function builtInCauseOf(status: string, code: string): Cause | undefined {
  const causes = CAUSES[status as Status] ?? {};
  return Object.hasOwn(causes, code) ? causes[code] : undefined;
}

/** Why a proposal ended, was put off or became `unknown`. Undefined if nothing has come in its way. */
export function causeOf({ status, code, facts }: Caused): Cause | undefined {
  if (code === undefined) return undefined;
  if (facts?.plan && ['failed', 'partial'].includes(status) && code !== 'resolved') return STEP_DID_NOT_RUN;
  const chosen = status === 'denied' ? FAILED_CHECK : status === 'failed' ? OWN_REFUSAL : undefined;
  return builtInCauseOf(status, code) ?? chosen;
}
