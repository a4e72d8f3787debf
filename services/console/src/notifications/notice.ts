import { type ChannelState, type Json, type NoticeType } from '@countersign/core';
import type { Channel } from './channel.ts';

export type Fields = Readonly<Record<string, Json | undefined>>;

export interface Audience {
  readonly roles: readonly string[];
  readonly people: readonly string[];
  /** Private, since it may be a customer whom only a handoff names. */
  readonly requester?: string;
}

export const OPERATORS: Audience = { roles: ['operator'], people: [] };

/** What a Slack app's message says of a proposal's votes. */
export interface Card {
  /** It holds nothing private. */
  readonly status: string;
  /** The whole review, which is private, and what the buttons carry. */
  readonly ballot?: { readonly sections: readonly string[]; readonly value: string };
}

/** What one channel is to be told, in no particular format. */
export interface Notice {
  readonly type: NoticeType;
  /** Tells apart notices of one type about one subject. */
  readonly occasion?: number;
  readonly aroseAtMs: number;
  readonly notBeforeMs?: number;
  /** One sentence that holds nothing private. */
  readonly headline: string;
  /** The page on which it can be dealt with. It may be a confirmation link, so it is never logged or recorded. */
  readonly path: string;
  /** Configured names, ids and times. */
  readonly facts: Fields;
  readonly privateFacts: Fields;
  readonly card?: Card;
  /** It replaces a message that was posted, and is never posted itself. */
  readonly isOnlyUpdate?: boolean;
}

/** All that one channel is owed about a subject in its present state. What has been delivered is among it. */
export interface Agenda {
  readonly notices: readonly Notice[];
  /** When more may be due, though nothing is recorded in the meantime. */
  readonly againAtMs?: number;
  /** Whether any further event of the subject may change what the channel shows. */
  readonly isFollowed?: boolean;
}

/** A channel is not told of what happened before it was opened, or before it asked for that type. */
export const isNewsTo = (
  { sinceMs, optedInAtMs }: ChannelState,
  { type, aroseAtMs }: Pick<Notice, 'type' | 'aroseAtMs'>,
): boolean => aroseAtMs >= Math.max(sinceMs, optedInAtMs?.[type] ?? 0);

/**
 * The roles and people of an audience that a channel lists. Undefined if the channel reaches none of the audience, or
 * does not take this type of notice.
 */
export function reachedBy(channel: Channel, type: NoticeType, audience: Audience) {
  const { requester } = audience;
  const roles = channel.roles.filter((role) => audience.roles.includes(role));
  const people = channel.people.filter((name) => name === requester || audience.people.includes(name));
  const isReached = roles.length + people.length > 0 || (channel.requesters && requester !== undefined);
  return isReached && channel.events.includes(type) ? { roles, people } : undefined;
}

/** A recovery owner is a person or a role. */
export const reachesOwner = (channel: Channel, owner: string): boolean =>
  reachedBy(channel, 'incident.opened', { roles: [owner], people: [owner] }) !== undefined;

/**
 * A notice as it is sent. The Slack and webhook formats see only this, so neither can leak private facts that the
 * channel did not ask for.
 */
export interface OutgoingNotice extends Omit<Notice, 'path' | 'privateFacts'> {
  readonly link: string;
  readonly privateFacts: Fields | undefined;
}

export const outgoingNoticeFor = (
  channel: Channel,
  publicUrl: string,
  { path, ...notice }: Notice,
): OutgoingNotice => ({
  ...notice,
  link: `${publicUrl}${path}`,
  privateFacts: channel.include_private ? notice.privateFacts : undefined,
});
