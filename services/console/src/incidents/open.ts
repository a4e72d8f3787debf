import { suggest, type Configuration } from '@countersign/config';
import { stopWrites } from '@countersign/containment';
import { fail, INCIDENTS, invalidRequest, isoTime, ok, parseDurationMs } from '@countersign/core';
import { durationSchema } from '@countersign/core/duration-schema';
import type { IncidentEvent, IncidentFilter, Result } from '@countersign/core';
import { randomId } from '@countersign/process';
import type { ConsoleContext } from '../context.ts';
import { channelsOf } from '../notifications/channel.ts';
import { reasonChannelCannotSend } from '../notifications/endpoint.ts';
import { reachesOwner } from '../notifications/notice.ts';
import { findEffects } from './effects.ts';
import type { IncidentRequest, IncidentView } from './schema.ts';

function filterOf({ agent, action, since, until }: IncidentRequest, nowMs: number): Result<IncidentFilter> {
  if ((agent ?? action ?? since ?? until) === undefined) {
    return fail(invalidRequest('Say what the incident is about: an agent, an action or a time range.'));
  }
  const timeOf = (text: string) =>
    durationSchema.safeParse(text).success ? nowMs - parseDurationMs(text) : Date.parse(text);
  const [sinceMs, untilMs] = [since ? timeOf(since) : null, until ? timeOf(until) : null];
  if (sinceMs !== null && sinceMs > (untilMs ?? nowMs)) {
    return fail(invalidRequest(`The range is empty: \`since\` is later than ${until ? '`until`' : 'now'}.`));
  }
  return ok({ agent: agent ?? null, action: action ?? null, sinceMs, untilMs });
}

/**
 * Refuses an unknown agent or action, since a misspelt name would report that nothing happened. A name that was
 * removed from the configuration but is in the log is accepted.
 */
async function refuseUnknownNames(
  { search }: ConsoleContext,
  { document }: Configuration,
  filter: IncidentFilter,
) {
  for (const field of ['agent', 'action'] as const) {
    const [name, known] = [filter[field], Object.keys(document[`${field}s`])];
    if (name === null || known.includes(name)) continue;
    if ((await search.find({ [field]: name, limit: 1 })).ids.length > 0) continue;
    return invalidRequest(`There is no ${field} ${JSON.stringify(name)}. ${suggest(name, known)}`);
  }
  return undefined;
}

async function findChannels(context: ConsoleContext, configuration: Configuration, owner: string) {
  const channels: string[] = [];
  const brokenChannels: { channel: string; fault: string }[] = [];
  for (const channel of channelsOf(configuration).filter((one) => reachesOwner(one, owner))) {
    const fault = await reasonChannelCannotSend(context, configuration, channel);
    if (fault) brokenChannels.push({ channel: channel.name, fault });
    else channels.push(channel.name);
  }
  return { channels, brokenChannels };
}

/**
 * Sets the stop before listing the effects, so that no write can start and be missed. The owners are notified from
 * the recorded incident.
 */
export async function openIncident(
  context: ConsoleContext,
  configuration: Configuration,
  request: IncidentRequest & { readonly by: string },
): Promise<Result<IncidentView>> {
  const { journal, world } = context;
  const { by, reason } = request;
  const openedAtMs = world.nowMs();
  const asked = filterOf(request, openedAtMs);
  if (!asked.ok) return asked;
  const filter = asked.value;
  const refusal = await refuseUnknownNames(context, configuration, filter);
  if (refusal) return fail(refusal);

  const { agent, action, sinceMs, untilMs } = filter;
  const scope = { ...(agent !== null && { agent }), ...(action !== null && { action }) };
  const stopped = request.stop ? await stopWrites(context, configuration, { scope, reason, by }) : undefined;
  if (stopped?.ok === false) return stopped;
  const stopId = stopped?.value.stopId ?? null;

  const { effects, effectCount, untrusted, countsByOwner } = await findEffects(
    context,
    configuration,
    filter,
  );
  const owners = await Promise.all(
    [...countsByOwner].map(async ([owner, count]) => ({
      owner,
      effectCount: count,
      ...(await findChannels(context, configuration, owner)),
    })),
  );
  const incidentId = randomId(world, 'incident');
  // A broken channel is named too, so that it delivers the notice once it is mended.
  const recordedOwners = owners.map(({ channels, brokenChannels, ...owner }) => ({
    ...owner,
    channels: [...channels, ...brokenChannels.map(({ channel }) => channel)],
  }));
  const data = { incidentId, by, filter, stopId, effectCount, owners: recordedOwners };
  await journal.record(INCIDENTS, (): IncidentEvent[] => [
    { type: 'IncidentOpened', data, payload: { reason } },
  ]);

  return ok({
    id: incidentId,
    by,
    openedAt: isoTime(openedAtMs),
    reason,
    agent,
    action,
    since: sinceMs === null ? null : isoTime(sinceMs),
    until: untilMs === null ? null : isoTime(untilMs),
    stopId,
    effects,
    omitted: effectCount - effects.length,
    untrusted,
    owners,
  });
}
