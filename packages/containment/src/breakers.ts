import { lookUp, type BreakerDefinition, type Configuration, type Trigger } from '@countersign/config';
import {
  activeStops,
  attemptsOf,
  breakerStream,
  countedScopeOf,
  countHit,
  foldName,
  hasTripped,
  isExcused,
  parseDurationMs,
  stoppedScopeOf,
  STOPS,
  taskOf,
} from '@countersign/core';
import type { Proposal, Trouble } from '@countersign/core';
import { loadProposal } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';
import { setStop } from './stops.ts';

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

async function count(
  context: ServiceContext,
  definition: BreakerDefinition,
  trouble: Trouble,
): Promise<void> {
  const { names, reader, journal, world } = context;
  const { trigger, name = trigger, scope, shadow } = definition;
  const { threshold = DEFAULTS[trigger].threshold, window = DEFAULTS[trigger].window } = definition;
  const breaker = { name, threshold, windowMs: parseDurationMs(window), shadow };
  const { proposal, task } = trouble;
  const hit = {
    proposalId: proposal.id,
    attempt: attemptsOf(proposal),
    timeMs: world.nowMs(),
    ...(task !== undefined && { task }),
  };
  const counted = countedScopeOf(scope, trouble);
  const id = names.id('breaker', name, { ...counted, target: foldName(counted.target ?? '') });
  const formerId = names.formerId('breaker', name, counted);

  await journal.change(breakerStream(id), async (recorded) => {
    const active = shadow ? [] : activeStops(await reader.load(STOPS));
    if (hasTripped(scope, trouble, active)) return [];
    const earlier = recorded ?? (formerId === undefined ? [] : await reader.load(breakerStream(formerId)));
    const event = countHit(earlier ?? [], hit, breaker);
    if (event?.type === 'BreakerTripped') {
      // The stop comes first, since the trip resets the count.
      const { hits } = event.data;
      const evidence = hits.map(({ proposalId }) => proposalId);
      const reason = `The breaker ${name} tripped on ${DEFAULTS[trigger].counts}: ${evidence.length} within ${window}.`;
      await setStop(context, {
        scope: stoppedScopeOf(scope, trouble, hits, active),
        trigger,
        evidence,
        reason,
      });
    }
    return event ? [event] : [];
  });
}

/** Counts what went wrong with a proposal, and sets a stop for each breaker that this trips. */
export async function signalBreakers(
  context: ServiceContext,
  { document }: Configuration,
  proposal: Proposal,
  triggers: readonly Trigger[],
): Promise<void> {
  const hasTrustedTasks = lookUp(document.agents, proposal.facts.agent)?.handoff === 'required';
  const task = hasTrustedTasks ? taskOf(proposal) : undefined;
  for (const definition of document.breakers.filter(({ trigger }) => triggers.includes(trigger))) {
    const trouble = { trigger: definition.trigger, proposal, task };
    const found = definition.lenient ? await loadProposal(context.reader, proposal.id) : undefined;
    if (!found || !isExcused(trouble, found.operation)) await count(context, definition, trouble);
  }
}
