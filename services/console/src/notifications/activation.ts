import { activationNumberOf, describeActivator, passOverDamage, type SignedEvent } from '@countersign/core';
import { loadActivation, readActivations, type Activation, type LogReader } from '@countersign/log';
import type { ChannelContext } from './channel.ts';
import { reachedBy, type Notice } from './notice.ts';

/** An activation is announced for this long, even if another has replaced it. */
const NEWS_MS = 24 * 3_600_000;
/** How far back a service that starts looks for activations that it has not announced. */
const MAX_MISSED = 50;

export const activationIdOf = (event: SignedEvent): string => String(activationNumberOf(event));

/** The newest comes first. */
export async function recentActivations(reader: LogReader): Promise<Activation[]> {
  // Damage to an old activation must not keep approvers from hearing of proposals.
  const page = await readActivations(reader, { limit: MAX_MISSED }).catch(passOverDamage);
  return page?.items ?? [];
}

export const recentActivationIds = async (reader: LogReader): Promise<string[]> =>
  (await recentActivations(reader)).map(({ number }) => String(number)).reverse();

/** The log's first activation changes no rule, and an older release's was made before there was such a notice. */
const isNews = ({ number, timeMs, data }: Activation, nowMs: number) =>
  number > 1 && data.origin !== undefined && nowMs <= timeMs + NEWS_MS;

export async function activationNotice(
  { context, channel }: ChannelContext,
  id: string,
): Promise<Notice | undefined> {
  const to = reachedBy(channel, 'configuration.activated', { roles: ['operator'], people: [] });
  const activation =
    to && Number.isSafeInteger(Number(id)) && (await loadActivation(context.reader, Number(id)));
  if (!activation || !isNews(activation, context.world.nowMs()) || !activation.data.origin) return undefined;
  const { timeMs, data, record } = activation;
  const { by, occasion } = activation.data.origin;
  const { baseline, changeCount, reason } = record?.described ?? {};
  return {
    type: 'configuration.activated',
    aroseAtMs: timeMs,
    headline: `A configuration was activated ${describeActivator(by, occasion)}.`,
    path: `/inbox/activations/${id}`,
    facts: {
      activationId: id,
      configurationHash: data.configurationHash,
      statedBy: by.stated,
      account: by.account,
      occasion,
      changeCount: baseline === 'previous' ? changeCount : null,
      ...to,
    },
    privateFacts: { reason: reason ?? undefined },
  };
}
