import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { loadGrounds } from '@countersign/containment';
import { activeStops, findKnownStop, ifDamaged, INCIDENTS, isoTime, STOPS } from '@countersign/core';
import type { ChannelState, IncidentOpened, Recorded, SignedEvent } from '@countersign/core';
import { pagesOf } from '@countersign/search';
import type { ConsoleContext } from '../context.ts';
import { activationIdOf, activationNotice, recentActivationIds } from './activation.ts';
import type { ChannelContext } from './channel.ts';
import { isNewsTo, OPERATORS, reachedBy, reachesOwner, type Agenda, type Notice } from './notice.ts';
import { proposalAgendaOf } from './proposal-agenda.ts';

/** For this long after it was set, a stop is announced even if it has been lifted. */
const LIFTED_STOP_NEWS_MS = 24 * 3_600_000;

/** Something that people may have to be told about. Only its stream says whether they do. */
export interface Subject {
  readonly kind: 'proposal' | 'stop' | 'incident' | 'activation';
  readonly id: string;
}

const HINTS = new Map<string, Subject['kind']>([
  ['ApprovalRequested', 'proposal'],
  ['ApprovalRequestedAgain', 'proposal'],
  ['ApprovalEscalated', 'proposal'],
  ['OutcomeBecameUnknown', 'proposal'],
  ['StopSet', 'stop'],
  ['IncidentOpened', 'incident'],
]);

export function subjectHintedBy(event: SignedEvent): Subject | undefined {
  const { type, data } = event;
  if (type === 'ConfigurationActivated') return { kind: 'activation', id: activationIdOf(event) };
  const kind = HINTS.get(type);
  const id = kind && data[`${kind}Id`];
  return kind && typeof id === 'string' ? { kind, id } : undefined;
}

/**
 * Every subject that could need a notice. They are found from the present state, so no cursor has to survive a
 * rebuild of the views.
 */
export async function* findSubjects({ reader, search }: ConsoleContext): AsyncIterable<Subject> {
  const stops = await reader.load(STOPS);
  for (const { stopId } of [...stops.lifted, ...activeStops(stops)]) yield { kind: 'stop', id: stopId };
  // Damage to the incidents must not keep approvers from hearing of proposals.
  const incidents = await reader.load(INCIDENTS).catch(ifDamaged(() => []));
  for (const { incidentId } of incidents) yield { kind: 'incident', id: incidentId };
  for (const id of await recentActivationIds(reader)) yield { kind: 'activation', id };
  for (const status of ['unknown', 'pending'] as const) {
    for await (const ids of pagesOf(search, { statuses: [status], acceptsPartial: true })) {
      for (const id of ids) yield { kind: 'proposal', id };
      await yieldToOthers();
    }
  }
}

async function stopNotice({ context, channel }: ChannelContext, id: string): Promise<Notice | undefined> {
  const stop = findKnownStop(await context.reader.load(STOPS), id);
  const to = reachedBy(channel, 'stop.set', OPERATORS);
  if (!stop || !to || stop.trigger === 'drill') return undefined;
  const { by, trigger, lifted, setAtMs } = stop;
  if (lifted && context.world.nowMs() > setAtMs + LIFTED_STOP_NEWS_MS) return undefined;
  const { reason } = await loadGrounds(context.reader, stop);
  const { target, exact, ...scope } = stop.scope;
  const parts = Object.entries(scope).map((part) => part.join(' '));
  const covered = [...parts, ...(target === undefined ? [] : ['some targets'])].join(', ') || 'everything';
  const who = by ?? `Countersign (${trigger ?? 'no trigger'})`;
  return {
    type: 'stop.set',
    aroseAtMs: setAtMs,
    headline: `${who} stopped writes for ${covered}.${lifted ? ` ${lifted.by} has since lifted the stop.` : ''}`,
    path: '/inbox/stops',
    facts: {
      stopId: id,
      by,
      trigger,
      ...scope,
      someTargetsOnly: target !== undefined,
      liftedAt: lifted && isoTime(lifted.timeMs),
      ...to,
    },
    privateFacts: { target, reason },
  };
}

async function incidentNotice({ context, channel }: ChannelContext, id: string): Promise<Notice | undefined> {
  const incident = (await context.reader.load(INCIDENTS)).find(({ incidentId }) => incidentId === id);
  if (!incident) return undefined;
  const { data, payload, timeMs } = (await context.reader.cited(
    INCIDENTS,
    incident.origin,
  )) as Recorded<IncidentOpened>;
  const reached = data.owners.filter(
    ({ owner, channels }) => channels.includes(channel.name) && reachesOwner(channel, owner),
  );
  if (reached.length === 0) return undefined;
  const { by, stopId, filter } = data;
  const { agent, action, sinceMs, untilMs } = filter;
  const owners = reached.map(({ owner }) => owner);
  const effectCount = reached.reduce((sum, owner) => sum + owner.effectCount, 0);
  const effects = effectCount === 1 ? 'one effect' : `${effectCount} effects`;
  const [since = null, until = null] = [sinceMs, untilMs].map((ms) => (ms === null ? null : isoTime(ms)));
  return {
    type: 'incident.opened',
    aroseAtMs: timeMs,
    headline: `${by} opened an incident with ${effects} for ${owners.join(' and ')} to recover.`,
    path: '/inbox/stops',
    facts: { incidentId: id, by, agent, action, since, until, stopId, owners, effectCount },
    privateFacts: { reason: incident.erased ? undefined : payload?.reason },
  };
}

const NOTICES = {
  stop: stopNotice,
  incident: incidentNotice,
  activation: activationNotice,
};

/** It is empty if none of the channel's people is needed. */
export async function agendaOf(
  channelContext: ChannelContext,
  state: ChannelState,
  { kind, id }: Subject,
): Promise<Agenda> {
  if (kind === 'proposal') return proposalAgendaOf(channelContext, state, id);
  const notice = await NOTICES[kind](channelContext, id);
  // An incident lists its channels itself, so it does not matter when one was opened.
  return { notices: notice && (kind === 'incident' || isNewsTo(state, notice)) ? [notice] : [] };
}
