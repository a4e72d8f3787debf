import { streamOf, type AnyStreamKind, type Stream, type StreamKind } from '../log/stream.ts';
import { fail, ok, type Result } from '../result.ts';

export const NOTICE_TYPES = [
  'approval.requested',
  'action.manual',
  'outcome.unknown',
  'stop.set',
  'incident.opened',
] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

export interface ChannelState {
  readonly channel: string;
  /** When the channel was opened. It is never told of anything that happened earlier. */
  readonly sinceMs: number;
  readonly pausedUntilMs: number;
  /** Names the endpoint that answered 410, without giving its address away. */
  readonly goneEndpoint: string | null;
}

export interface ChannelEvent {
  readonly type: 'ChannelOpened' | 'ChannelPaused' | 'ChannelDisabled';
  readonly data: ChannelState;
}

const CHANNELS: StreamKind<ChannelState | undefined, ChannelEvent> = {
  name: 'channel',
  signers: { ChannelOpened: ['approval'], ChannelPaused: ['approval'], ChannelDisabled: ['approval'] },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, { data }) => data,
};

export const channelStream = (id: string): Stream<ChannelState | undefined, ChannelEvent> =>
  streamOf(CHANNELS, id);

/** One notice on its way through one channel. */
interface DeliveryName {
  readonly channel: string;
  readonly notice: NoticeType;
  /** The id of a proposal, a stop or an incident. */
  readonly subject: string;
}

export interface Delivery extends DeliveryName {
  readonly attempt: number;
  /** When the next attempt may start: after a lease, or after a pause. Null if there will be none. */
  readonly nextAtMs: number | null;
  /** An HTTP status, or our own word for why there was none. Never the endpoint's text. */
  readonly answer: string | null;
}

interface DeliveryEvent {
  readonly type: 'DeliveryStarted' | 'DeliverySucceeded' | 'DeliveryFailed' | 'DeliveryAbandoned';
  readonly data: Delivery;
}

const DELIVERIES: StreamKind<Delivery | undefined, DeliveryEvent> = {
  name: 'delivery',
  signers: {
    DeliveryStarted: ['approval'],
    DeliverySucceeded: ['approval'],
    DeliveryFailed: ['approval'],
    DeliveryAbandoned: ['approval'],
  },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, { data }) => data,
};

export const deliveryStream = (id: string): Stream<Delivery | undefined, DeliveryEvent> =>
  streamOf(DELIVERIES, id);

/**
 * Claims the next attempt at a delivery: until the lease ends, no other instance sends the same notice. If it is too
 * early, this fails with the time of the next attempt, which is null if there will be none.
 */
export function startDelivery(
  delivery: Delivery | undefined,
  name: DeliveryName,
  { nowMs, leaseMs }: { readonly nowMs: number; readonly leaseMs: number },
): Result<DeliveryEvent[], { readonly nextAtMs: number | null }> {
  if (delivery && (delivery.nextAtMs === null || nowMs < delivery.nextAtMs))
    return fail({ nextAtMs: delivery.nextAtMs });
  const attempt = (delivery?.attempt ?? 0) + 1;
  return ok([
    { type: 'DeliveryStarted', data: { ...name, attempt, nextAtMs: nowMs + leaseMs, answer: null } },
  ]);
}

interface AttemptResult {
  readonly attempt: number;
  readonly answer: string;
  readonly isDelivered: boolean;
  /** When to try again after a failure. Null if this was the last attempt. */
  readonly retryAtMs: number | null;
}

/**
 * Records how an attempt ended. A success always counts. A failure is ignored if another instance has made a later
 * attempt.
 */
export function endAttempt(delivery: Delivery | undefined, result: AttemptResult): DeliveryEvent[] {
  const { attempt, answer, isDelivered, retryAtMs } = result;
  if (!delivery || delivery.nextAtMs === null) return [];
  if (isDelivered) return [{ type: 'DeliverySucceeded', data: { ...delivery, answer, nextAtMs: null } }];
  if (attempt !== delivery.attempt) return [];
  const type = retryAtMs === null ? 'DeliveryAbandoned' : 'DeliveryFailed';
  return [{ type, data: { ...delivery, answer, nextAtMs: retryAtMs } }];
}

export const NOTIFICATION_KINDS: readonly AnyStreamKind[] = [CHANNELS, DELIVERIES];
