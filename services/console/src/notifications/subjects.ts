import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { loadGrounds } from '@countersign/containment';
import {
  activeStops,
  findKnownStop,
  INCIDENTS,
  IntegrityError,
  isoTime,
  isOverdue,
  requesterOf,
  showProposalTo,
  STAFF,
  STOPS,
  TOKENS,
  unmetRequirements,
} from '@countersign/core';
import type { IncidentOpened, Proposal, Recorded, SignedEvent, Viewer } from '@countersign/core';
import { validVoters } from '@countersign/identity';
import { loadProposal } from '@countersign/log';
import { pagesOf } from '@countersign/search';
import type { ConsoleContext } from '../context.ts';
import { shortened } from '../shortened.ts';
import { activationIdOf, activationNotice, recentActivationIds } from './activation.ts';
import type { ChannelContext } from './channel.ts';
import { addressedToRequester } from './customer.ts';
import { reachedBy, reachesOwner, type Audience, type Notice } from './notice.ts';

/** The executor settles most unknown outcomes within moments, so people are told only after this long. */
const UNKNOWN_GRACE_MS = 3000;
/** For this long after it was set, a stop is announced even if it has been lifted. */
const LIFTED_STOP_NEWS_MS = 24 * 3_600_000;
const MAX_ARGS_LENGTH = 20_000;

const UNKNOWN_EXPLANATIONS = new Map<string | undefined, string>([
  ['accepted', ' The target has taken it, and has not yet said that it is done.'],
  ['verify_failed', ' The target reported success, but did not end up as intended.'],
  ['agent_silent', ' The agent started it, and has not said what came of it.'],
  ['agent_unsure', ' The agent performed it, and does not know whether it took effect.'],
]);

const OPERATORS: Audience = { roles: ['operator'], people: [] };

/** Something that people may have to be told about. Only its stream says whether they do. */
export interface Subject {
  readonly kind: 'proposal' | 'stop' | 'incident' | 'activation';
  readonly id: string;
}

const HINTS = new Map<string, Subject['kind']>([
  ['ApprovalRequested', 'proposal'],
  ['ApprovalRequestedAgain', 'proposal'],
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
  const incidents = await reader.load(INCIDENTS).catch((error: unknown) => {
    // Damage to the incidents must not keep approvers from hearing of proposals.
    if (error instanceof IntegrityError) return [];
    throw error;
  });
  for (const { incidentId } of incidents) yield { kind: 'incident', id: incidentId };
  for (const id of await recentActivationIds(reader)) yield { kind: 'activation', id };
  for (const status of ['unknown', 'pending'] as const) {
    for await (const ids of pagesOf(search, { statuses: [status], acceptsPartial: true })) {
      for (const id of ids) yield { kind: 'proposal', id };
      await yieldToOthers();
    }
  }
}

type Need = Pick<Notice, 'type' | 'aroseAtMs' | 'notBeforeMs' | 'facts'> & {
  readonly audience: Audience;
  /** `what` names the action, and its agent for those who may know that. */
  readonly headline: (what: string) => string;
  /** The rules whose votes are missing. */
  readonly rules?: readonly string[];
};

async function needOf(
  { context, configuration }: ChannelContext,
  proposal: Proposal,
): Promise<Need | undefined> {
  const { status, code, proposedAtMs, updatedAtMs, expiresAtMs } = proposal;
  if (status === 'unknown') {
    const common = { audience: OPERATORS, aroseAtMs: updatedAtMs, facts: { code } };
    return code === 'manual'
      ? {
          ...common,
          type: 'action.manual',
          headline: (what) => `A person must perform ${what} and record the outcome.`,
        }
      : {
          ...common,
          type: 'outcome.unknown',
          notBeforeMs: updatedAtMs + UNKNOWN_GRACE_MS,
          headline: (what) => `The outcome of ${what} is unknown.${UNKNOWN_EXPLANATIONS.get(code) ?? ''}`,
        };
  }
  if (status !== 'pending' || isOverdue(proposal, context.world.nowMs())) return undefined;
  const voters = validVoters(proposal, configuration, await context.reader.load(TOKENS));
  const unmet = unmetRequirements(proposal.requirements, voters, proposal);
  const roles = unmet.flatMap(({ role, byRequester }) => (byRequester || role === null ? [] : [role]));
  const requester = unmet.some(({ byRequester }) => byRequester) ? requesterOf(proposal) : null;
  return {
    type: 'approval.requested',
    audience: { roles, people: [], requester: requester ?? undefined },
    aroseAtMs: proposal.askedAgain?.timeMs ?? proposedAtMs,
    headline: (what) => `Approval is needed for ${what}.`,
    rules: unmet.map(({ rule }) => rule),
    facts: { expiresAt: expiresAtMs && isoTime(expiresAtMs) },
  };
}

async function proposalNotice(channelContext: ChannelContext, id: string): Promise<Notice | undefined> {
  const proposal = (await loadProposal(channelContext.context.reader, id))?.proposal;
  const need = proposal && (await needOf(channelContext, proposal));
  const to = need && reachedBy(channelContext.channel, need.type, need.audience);
  if (!to) return undefined;
  const { audience, headline, rules, ...rest } = need;
  // A channel that only `requesters` reaches speaks to customers.
  const isForStaff = to.roles.length + to.people.length > 0;
  const viewer: Viewer = isForStaff
    ? STAFF
    : { kind: 'customer', handoffId: proposal.facts.tokenIds[0] ?? '' };
  const { agent, action, effect, environment, requirements, summary, targets, args, undoes } =
    showProposalTo(viewer, proposal) ?? {};
  const argsFit = JSON.stringify(args ?? null).length <= MAX_ARGS_LENGTH;
  const notice = {
    ...rest,
    headline: headline(
      `${action ?? 'an action'}${agent ? ` by ${undoes ? 'an operator, as an undo' : agent}` : ''}`,
    ),
    path: `/inbox/proposals/${id}`,
    facts: {
      proposalId: id,
      agent,
      action,
      effect,
      environment,
      rules: requirements && rules,
      ...need.facts,
      ...to,
    },
    privateFacts: {
      summary: summary && shortened(summary, MAX_ARGS_LENGTH),
      targets,
      requester: audience.requester,
      ...(argsFit ? { args } : { argsOmitted: true }),
    },
  };
  return isForStaff ? notice : addressedToRequester(channelContext, proposal, notice);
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
  proposal: proposalNotice,
  stop: stopNotice,
  incident: incidentNotice,
  activation: activationNotice,
};

/**
 * The notice that this channel should get about a subject in its present state. Undefined if none of the channel's
 * people is needed.
 */
export const noticeOf = (
  channelContext: ChannelContext,
  { kind, id }: Subject,
): Promise<Notice | undefined> => NOTICES[kind](channelContext, id);
