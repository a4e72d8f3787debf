import { streamOf, type AnyStreamKind, type Stream, type StreamKind } from '../log/stream.ts';
import { fail, ok, type Result } from '../result.ts';
import { isAheadOfClock } from '../values/time.ts';
import { SLACK_PRESSES } from './slack-presses.ts';

/** What a channel gets unless it lists its `events`. Reminders and escalations exist only where a rule asks. */
export const DEFAULT_NOTICE_TYPES = [
  'approval.requested',
  'approval.reminder',
  'approval.escalated',
  'action.manual',
  'outcome.unknown',
  'stop.set',
  'incident.opened',
] as const;
export const OPTIONAL_NOTICE_TYPES = ['approval.expired', 'configuration.activated'] as const;
export const NOTICE_TYPES = [...DEFAULT_NOTICE_TYPES, ...OPTIONAL_NOTICE_TYPES] as const;
export type NoticeType = (typeof NOTICE_TYPES)[number];

export interface ChannelState {
  readonly channel: string;
  /** When the channel was opened. It is never told of anything that happened earlier. */
  readonly sinceMs: number;
  /** Since when it takes each of the optional types, so that listing one brings no backlog. */
  readonly optedInAtMs?: Readonly<Partial<Record<NoticeType, number>>>;
  readonly pausedUntilMs: number;
  /** Names the endpoint that answered 410, without giving its address away. */
  readonly goneEndpoint: string | null;
}

export interface ChannelEvent {
  readonly type: 'ChannelOpened' | 'ChannelPaused' | 'ChannelDisabled';
  readonly data: ChannelState;
}

/** The data of a stream's last event, and when that was signed. */
export type AsRecorded<Data> = Data & { readonly recordedAtMs: number };

const CHANNELS: StreamKind<AsRecorded<ChannelState> | undefined, ChannelEvent> = {
  name: 'channel',
  signers: { ChannelOpened: ['approval'], ChannelPaused: ['approval'], ChannelDisabled: ['approval'] },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, { data, timeMs }) => ({ ...data, recordedAtMs: timeMs }),
};

export const channelStream = (id: string): Stream<AsRecorded<ChannelState> | undefined, ChannelEvent> =>
  streamOf(CHANNELS, id);

/**
 * A channel without the times that a clock set while it ran ahead, which would keep it silent until they came. If it
 * was opened then, nobody knows what came before it, so it is told of all that is still open.
 */
export function channelAt({ recordedAtMs, ...state }: AsRecorded<ChannelState>, nowMs: number): ChannelState {
  return {
    ...state,
    sinceMs: isAheadOfClock(state.sinceMs, nowMs) ? 0 : state.sinceMs,
    ...(state.optedInAtMs && {
      optedInAtMs: Object.fromEntries(
        Object.entries(state.optedInAtMs).map(([type, atMs]) => [
          type,
          isAheadOfClock(atMs, nowMs) ? 0 : atMs,
        ]),
      ),
    }),
    pausedUntilMs: isAheadOfClock(recordedAtMs, nowMs) ? 0 : state.pausedUntilMs,
  };
}

/** One notice on its way through one channel. */
interface DeliveryName {
  readonly channel: string;
  readonly notice: NoticeType;
  /** The id of a proposal, a stop or an incident. */
  readonly subject: string;
  /** Tells apart notices of one type about one subject, such as reminders. */
  readonly occasion?: number;
}

/** Where a Slack app's message is, so that it can be replaced. */
export interface PostedMessage {
  readonly channel: string;
  readonly ts: string;
}

export interface Delivery extends DeliveryName {
  readonly attempt: number;
  /** When the next attempt may start: after a lease, or after a pause. Null if there will be none. */
  readonly nextAtMs: number | null;
  /** An HTTP status, or our own word for why there was none. Never the endpoint's text, but for Slack's codes. */
  readonly answer: string | null;
  /** For a message that is kept up to date: what the latest attempt was to make it say, and the message once it is posted. */
  readonly version?: string;
  readonly message?: PostedMessage & { readonly postedAtMs: number };
}

export const wasDelivered = ({ message, answer }: Delivery): boolean =>
  message !== undefined || /^2\d\d$/.test(answer ?? '');

interface DeliveryEvent {
  readonly type: 'DeliveryStarted' | 'DeliverySucceeded' | 'DeliveryFailed' | 'DeliveryAbandoned';
  readonly data: Delivery;
}

const DELIVERIES: StreamKind<AsRecorded<Delivery> | undefined, DeliveryEvent> = {
  name: 'delivery',
  signers: {
    DeliveryStarted: ['approval'],
    DeliverySucceeded: ['approval'],
    DeliveryFailed: ['approval'],
    DeliveryAbandoned: ['approval'],
  },
  initial: undefined,
  lastEventSuffices: true,
  evolve: (_, { data, timeMs }) => ({ ...data, recordedAtMs: timeMs }),
};

export const deliveryStream = (id: string): Stream<AsRecorded<Delivery> | undefined, DeliveryEvent> =>
  streamOf(DELIVERIES, id);

interface Claim {
  readonly nowMs: number;
  readonly leaseMs: number;
  readonly version?: string;
  /** Nothing is to be sent unless a message has been posted. */
  readonly isOnlyUpdate?: boolean;
}

/**
 * Claims the next attempt at a delivery: until the lease ends, no other instance sends the same notice. If it is too
 * early, this fails with the time of the next attempt, which is null if there will be none. A posted message is
 * delivered anew for each `version`, one at a time, so that an older one cannot overtake a newer.
 */
export function startDelivery(
  delivery: AsRecorded<Delivery> | undefined,
  name: DeliveryName,
  { nowMs, leaseMs, version, isOnlyUpdate }: Claim,
): Result<DeliveryEvent[], { readonly nextAtMs: number | null }> {
  const { message, nextAtMs = 0, recordedAtMs = 0, attempt = 0 } = delivery ?? {};
  if (nextAtMs !== null && nowMs < nextAtMs && !isAheadOfClock(recordedAtMs, nowMs))
    return fail({ nextAtMs });
  const isOutdated = message !== undefined && version !== undefined && version !== delivery?.version;
  if ((nextAtMs === null && !isOutdated) || (isOnlyUpdate && !message)) return fail({ nextAtMs: null });
  const data = {
    ...name,
    attempt: nextAtMs === null ? 1 : attempt + 1,
    nextAtMs: nowMs + leaseMs,
    answer: null,
    ...(version !== undefined && { version }),
    ...(message && { message }),
  };
  return ok([{ type: 'DeliveryStarted', data }]);
}

interface AttemptResult {
  readonly attempt: number;
  readonly answer: string;
  readonly isDelivered: boolean;
  /** When to try again after a failure. Null if this was the last attempt. */
  readonly retryAtMs: number | null;
  /** What a message that is kept up to date now says, and where it is. */
  readonly shown?: Required<Pick<Delivery, 'version' | 'message'>>;
}

/**
 * Records how an attempt ended. A success always counts. A failure is ignored if another instance has made a later
 * attempt.
 */
export function endAttempt(
  recorded: AsRecorded<Delivery> | undefined,
  result: AttemptResult,
): DeliveryEvent[] {
  const { attempt, answer, isDelivered, retryAtMs, shown } = result;
  if (!recorded || recorded.nextAtMs === null) return [];
  const { recordedAtMs, ...delivery } = recorded;
  if (isDelivered)
    return [{ type: 'DeliverySucceeded', data: { ...delivery, ...shown, answer, nextAtMs: null } }];
  if (attempt !== delivery.attempt) return [];
  const type = retryAtMs === null ? 'DeliveryAbandoned' : 'DeliveryFailed';
  return [{ type, data: { ...delivery, answer, nextAtMs: retryAtMs } }];
}

export const NOTIFICATION_KINDS: readonly AnyStreamKind[] = [CHANNELS, DELIVERIES, SLACK_PRESSES];
