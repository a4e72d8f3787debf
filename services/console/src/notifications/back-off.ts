import { parseDurationMs } from '@countersign/core';
import type { PostResult } from './post.ts';

/** Close together at first, since most approvals expire within minutes. About three days in all. */
const PAUSES_MS = '1s 5s 30s 1m 2m 5m 15m 30m 1h 2h 5h 10h 14h 20h 24h'.split(' ').map(parseDurationMs);
const JITTER = 0.2;
const MAX_RETRY_AFTER_MS = 3_600_000;
/** A channel that recovers is noticed within this time, however long it was down. */
const MAX_CHANNEL_PAUSE_MS = 60_000;
const OVERLOADED_STATUSES = [429, 502, 503, 504];

interface FailedDelivery {
  readonly answer: PostResult;
  readonly attempt: number;
  /** Counted over the whole channel, this failure included. */
  readonly failuresInARow: number;
  readonly nowMs: number;
  /** From 0 to 1. */
  readonly chance: number;
}

/** The header holds seconds or a date. */
function askedPauseMs({ answer, nowMs }: FailedDelivery): number {
  const text = answer.retryAfter ?? '';
  const pauseMs = /^\d+$/.test(text) ? Number(text) * 1000 : Date.parse(text) - nowMs;
  return pauseMs > 0 ? Math.min(pauseMs, MAX_RETRY_AFTER_MS) : 0;
}

/** When to try this notice again. Null after the last attempt. */
export function retryAtMs(failure: FailedDelivery): number | null {
  const pauseMs = PAUSES_MS[failure.attempt - 1];
  if (pauseMs === undefined || failure.answer.isHopeless) return null;
  return failure.nowMs + Math.max(Math.round(pauseMs * (1 + JITTER * failure.chance)), askedPauseMs(failure));
}

/** Until when to send nothing at all. Null if only this notice was refused, which must not hold up the rest. */
export function channelPausedUntilMs(failure: FailedDelivery): number | null {
  const { answer, failuresInARow, nowMs } = failure;
  const askedMs = askedPauseMs(failure);
  if (askedMs > 0) return nowMs + askedMs;
  if (answer.status !== null && !OVERLOADED_STATUSES.includes(answer.status)) return null;
  return nowMs + Math.min(PAUSES_MS[failuresInARow - 1] ?? Infinity, MAX_CHANNEL_PAUSE_MS);
}
