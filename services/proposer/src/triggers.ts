import type { Trigger } from '@countersign/config';
import type { Denial, Operation } from '@countersign/core';
import { UNKNOWN_TARGET_TYPE } from '@countersign/rules';
import type { Submission } from './submission.ts';

/** What breakers count of a proposal that has just been made. */
export function triggersOf(
  { configuration, action, editors }: Submission,
  { denial, earlier }: { readonly denial: Denial | undefined; readonly earlier: Operation },
): Trigger[] {
  // What a person typed is not the agent's fault.
  if (editors?.length) return [];
  const { checks = [], effect = 'read' } = configuration.actions.get(action) ?? {};
  const code = denial?.code;
  const triggers: Partial<Record<Trigger, boolean>> = {
    version_mismatch: code === 'version_mismatch',
    validation_failure:
      code === 'invalid_arguments' || (effect !== 'read' && checks.some((check) => check.else === code)),
    authorization_error: code === 'unknown_tool' || code === 'out_of_scope',
    unknown_target: denial?.detail === UNKNOWN_TARGET_TYPE,
    too_many_retries: earlier.length > 0,
  };
  return (Object.keys(triggers) as Trigger[]).filter((trigger) => triggers[trigger]);
}
