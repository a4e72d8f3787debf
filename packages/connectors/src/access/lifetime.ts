import type { Json } from '@countersign/core';

/** A token whose lifetime is not given is used until it is refused, and replaced this often. */
const UNSTATED_RENEWAL_MS = 10 * 60_000;
const MAX_RENEWAL_LEAD_MS = 5 * 60_000;
const MAX_TRAVEL_MS = 10_000;

export interface Token {
  readonly value: string;
  /** From then on it is still used, while the next is fetched. */
  readonly renewAtMs: number;
  /** After that it might expire on its way to the target. */
  readonly usableUntilMs?: number;
}

/** `expiresIn` is seconds, as a number or as text. Some servers give 0 for a token that does not expire. */
export function lifeOf(expiresIn: Json | undefined, askedAtMs: number): Omit<Token, 'value'> {
  const lifeMs = typeof expiresIn === 'number' || typeof expiresIn === 'string' ? +expiresIn * 1000 : NaN;
  if (!Number.isFinite(lifeMs) || lifeMs <= 0) return { renewAtMs: askedAtMs + UNSTATED_RENEWAL_MS };
  const endMs = askedAtMs + lifeMs;
  return {
    renewAtMs: endMs - Math.min(lifeMs / 4, MAX_RENEWAL_LEAD_MS),
    usableUntilMs: endMs - Math.min(lifeMs / 10, MAX_TRAVEL_MS),
  };
}

export const isUsable = ({ usableUntilMs = Infinity }: Token, nowMs: number): boolean =>
  nowMs < usableUntilMs;

/** A server may hand out the same value again, with a new lease of life. */
export const isSameToken = (one: Token, other: Token | undefined): boolean =>
  one.value === other?.value && one.renewAtMs === other.renewAtMs;
