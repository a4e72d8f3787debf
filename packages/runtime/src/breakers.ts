import type { Configuration, Document, Trigger } from '@countersign/config';
import { attemptsOf, breakerStream, countHit, hashedId, parseDurationMs } from '@countersign/core';
import type { Proposal, StopScope } from '@countersign/core';
import type { ServiceContext } from './service.ts';
import { setStop } from './stops.ts';

type BreakerDefinition = Document['breakers'][number];

/** High enough that an agent's ordinary mistakes trip nothing. */
const DEFAULTS: Readonly<Record<Trigger, { threshold: number; window: string; counts: string }>> = {
  version_mismatch: {
    threshold: 25,
    window: '1m',
    counts: 'proposals that met another state than they expected',
  },
  validation_failure: { threshold: 100, window: '1m', counts: 'proposals that failed validation' },
  authorization_error: { threshold: 25, window: '1m', counts: 'proposals that lacked authority' },
  platform_warning: { threshold: 10, window: '5m', counts: 'writes that drew a warning' },
  unknown_target: { threshold: 10, window: '5m', counts: 'proposals that named an unknown type of target' },
  too_many_retries: { threshold: 50, window: '1m', counts: 'retries' },
  missing_rollback: {
    threshold: 5,
    window: '5m',
    counts: 'writes that left too little to undo or trace them',
  },
};

/** A field that the proposal lacks, such as the action of an `unknown_tool`, falls back to its agent. */
function scopeOf({ scope }: BreakerDefinition, { facts, details }: Proposal): StopScope {
  const values = { ...facts, target: details?.review.targets?.[0] };
  const fields = scope === 'all' ? [] : [scope].flat();
  return Object.fromEntries(
    fields.map((field) => (values[field] ? [field, values[field]] : ['agent', facts.agent])),
  );
}

async function count(
  context: ServiceContext,
  definition: BreakerDefinition,
  proposal: Proposal,
): Promise<void> {
  const { trigger, name = trigger, shadow } = definition;
  const { threshold = DEFAULTS[trigger].threshold, window = DEFAULTS[trigger].window } = definition;
  const breaker = { name, threshold, windowMs: parseDurationMs(window), shadow };
  const scope = scopeOf(definition, proposal);
  const hit = { proposalId: proposal.id, attempt: attemptsOf(proposal), timeMs: context.world.nowMs() };

  await context.journal.change(
    breakerStream(hashedId(context.logId, 'breaker', name, scope)),
    async (hits) => {
      const event = countHit(hits, hit, breaker);
      if (event?.type === 'BreakerTripped') {
        // The stop comes first, since the trip resets the count. Setting it twice is harmless.
        const evidence = event.data.hits.map(({ proposalId }) => proposalId);
        const reason = `The breaker ${name} tripped on ${DEFAULTS[trigger].counts}: ${evidence.length} within ${window}.`;
        await setStop(context, { scope, trigger, evidence, reason });
      }
      return event ? [event] : [];
    },
  );
}

/** Counts what went wrong with a proposal, and sets a stop for each breaker that this trips. */
export async function signalBreakers(
  context: ServiceContext,
  { document }: Configuration,
  proposal: Proposal,
  triggers: readonly Trigger[],
): Promise<void> {
  for (const definition of document.breakers) {
    if (triggers.includes(definition.trigger)) await count(context, definition, proposal);
  }
}
