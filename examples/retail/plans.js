// Sends a conversation's consecutive writes as plans, so that each write fares as it would have alone.
import { randomUUID } from 'node:crypto';

/**
 * A plan is judged on the shop as it is before any step. So the denial of a step that follows a write to one of its
 * targets proves nothing: it may pass once that write has run. The steps before it then go first, and it is judged anew.
 */
function afterDenial(calls, { failedStep, steps }) {
  const isCertain = failedStep === 0 || steps[failedStep].after?.length === 0;
  return isCertain
    ? { settled: [failedStep], next: [calls.toSpliced(failedStep, 1)] }
    : { settled: [], next: [calls.slice(0, failedStep), calls.slice(failedStep)] };
}

/**
 * A step that is denied at its turn has met the state that the earlier steps left, and is dropped. One that went stale
 * was not judged at all, so it begins the next plan.
 */
function afterStop(calls, { failedStep, steps }) {
  const count = failedStep > 0 && steps[failedStep].status !== 'denied' ? failedStep : failedStep + 1;
  return { settled: [...calls.keys()].slice(0, count), next: [calls.slice(count)] };
}

/** Which steps a plan has settled, by index, and the groups of calls that are still to be proposed, in order. */
export function remainderOf(calls, plan) {
  if (plan.failedStep === undefined) return { settled: [...calls.keys()], next: [] };
  const { settled, next } = (plan.status === 'denied' ? afterDenial : afterStop)(calls, plan);
  return { settled, next: next.filter((group) => group.length > 0) };
}

export const planRequestOf = (conversation, calls) => ({
  key: randomUUID(),
  steps: calls.map((call) => ({ action: call.tool, args: call.arguments })),
  source: {
    reference: `conversation ${conversation}, calls ${calls.map(({ seq }) => seq).join(', ')}`,
    evidence: calls.flatMap(({ evidence }) => evidence ?? []).join('\n') || undefined,
  },
});
