import { lookUp, type BreakerDefinition, type Configuration, type Trigger } from '@countersign/config';
import {
  activeStops,
  activeStopsLike,
  attemptsOf,
  breakerStream,
  countedScopeOf,
  countHit,
  foldName,
  hasTripped,
  IntegrityError,
  isExcused,
  parseDurationMs,
  stoppedScopeOf,
  STOPS,
  streamNamed,
  taskOf,
} from '@countersign/core';
import type { Hit, Proposal, Trouble } from '@countersign/core';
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

async function countTrouble(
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

  const stream = breakerStream(id);

  const gather = async (recorded: readonly Hit[] | undefined) => ({
    stops: shadow ? STOPS.kind.initial : await reader.load(STOPS),
    recorded,
    inherited: recorded || formerId === undefined ? undefined : await reader.load(breakerStream(formerId)),
  });
  // Counting and tripping happen in one turn, or the next hit would trip the breaker again before the count is reset.
  const count = async () => {
    const { decided } = await journal.recordWith(stream, gather, ({ stops, ...earlier }) => {
      const active = activeStopsLike(stops, { ...counted, task });
      const event = hasTripped(scope, trouble, active) ? undefined : countHit(earlier, hit, breaker);
      // A trip is not appended here. With no events, the journal decides on freshly loaded counts, and the stop can
      // be set before the trip is recorded.
      return event?.type === 'BreakerTripped'
        ? { events: [], trip: event, stops }
        : { events: event ? [event] : [], stops };
    });
    const { trip, stops } = decided;
    if (!trip) return;
    const { hits } = trip.data;
    await setStop(context, {
      scope: stoppedScopeOf(scope, trouble, hits, activeStops(stops)),
      trigger,
      evidence: hits.map(({ proposalId }) => proposalId),
      reason: `The breaker ${name} tripped on ${DEFAULTS[trigger].counts}: ${hits.length} within ${window}.`,
    });
    await journal.record(stream, () => [trip]);
  };
  await journal.turns.take(`counting ${id}`, count).catch(async (error: unknown) => {
    if (!(error instanceof IntegrityError) || streamNamed(error.stream)?.kind !== stream.kind) throw error;
    if (shadow) return;
    // The hits that are lost may have been one short of the threshold.
    await setStop(context, {
      scope: stoppedScopeOf(scope, trouble, [hit], activeStops(await reader.load(STOPS))),
      trigger,
      evidence: [proposal.id],
      reason: `The breaker ${name} tripped at its first hit, because its stream ${error.stream} is damaged.`,
    });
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
    if (!found || !isExcused(trouble, found.operation)) await countTrouble(context, definition, trouble);
  }
}
