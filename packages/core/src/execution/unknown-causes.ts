const DO_NOT_REPEAT = 'Do not propose it again: wait, or ask an operator.';

/** The reasons for which an executor leaves a write `unknown`, in the words that its agent reads. */
export const UNKNOWN_CAUSES = {
  noAnswer: { code: 'no_answer', message: `It is not known whether this took effect. ${DO_NOT_REPEAT}` },
  errorReply: {
    code: 'error_reply',
    message:
      'The target answered with an error, and may have done part of this first. Check what it did before you go on. Other calls are not held up.',
  },
  accepted: {
    code: 'accepted',
    message: `The target has taken this, but has not said that it is done. ${DO_NOT_REPEAT}`,
  },
  unverified: {
    code: 'verify_failed',
    message: `The target reported success, but did not end up as intended. ${DO_NOT_REPEAT}`,
  },
  doubtfulRefusal: {
    code: 'doubtful_refusal',
    message: `The target refused, but what it refused may have been a proxy's repeat of a request that had worked. ${DO_NOT_REPEAT}`,
  },
  doubtfulRateLimit: {
    code: 'rate_limited',
    message: `The target asked for a pause, perhaps after it had acted. This will be sent again. ${DO_NOT_REPEAT}`,
  },
  manual: {
    code: 'manual',
    message: 'A person is to perform this. Its outcome is unknown until they record it.',
  },
  agentSilent: {
    code: 'agent_silent',
    message: `This was started and has not been heard of since, so it may have taken effect. ${DO_NOT_REPEAT}`,
  },
  agentUnsure: {
    code: 'agent_unsure',
    message: `This was started and ended with no clear outcome, so it may have taken effect. ${DO_NOT_REPEAT}`,
  },
} as const;

/** Whether this code says that the target has received the write. Sending it again could then only do harm. */
export const isTakenByTarget = (code: string | undefined): boolean =>
  code === UNKNOWN_CAUSES.accepted.code || code === UNKNOWN_CAUSES.unverified.code;

/** Whether a write is unknown but over, so that it no longer holds its targets and may be made again on purpose. */
export const hasFreedTargets = ({
  status,
  code,
}: {
  readonly status: string;
  readonly code?: string | null;
}): boolean => status === 'unknown' && code === UNKNOWN_CAUSES.errorReply.code;
