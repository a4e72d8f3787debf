import type { Action, Situation } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import type { HttpFacts, JsonObject, Review } from '@countersign/core';
import { bindLargeContent, withoutNewerBindings } from '@countersign/rules';
import type { Connections } from './connections.ts';
import { observe } from './observe.ts';

/** The state that a proposal bound, as it would be recorded now. Undefined if it cannot be read. */
export async function observeAgain(
  connections: Connections,
  action: Action,
  situation: Situation,
  replies?: ReplyAccount,
): Promise<JsonObject | undefined> {
  const state = await observe(connections, action, situation, replies);
  if (!state.ok) return undefined;
  const { observed } = state.value;
  return bindLargeContent(withoutNewerBindings(observed, situation.observed ?? observed))
    .observed as JsonObject;
}

const addressOf = ({ url }: JsonObject) => (typeof url === 'string' ? url.replace(/\?.*/s, '') : undefined);

/** Whether a conditional write's target no longer shows the ETag with which it answered. False where that proves nothing. */
export async function hasMovedSinceAnswer(
  connections: Connections,
  action: Action,
  review: Review,
  answer: HttpFacts | undefined,
  replies?: ReplyAccount,
): Promise<boolean> {
  const [etag, condition] = [answer?.headers.etag, action.apply?.if_match];
  // Frameworks put a weak ETag on any reply. With `verify`, the target is expected to move on by itself.
  if (
    etag === undefined ||
    etag.startsWith('W/') ||
    typeof condition !== 'string' ||
    action.verify !== undefined
  )
    return false;
  const state = await observe(connections, action, review, replies);
  if (!state.ok) return true;
  const [looked] = state.value.observations[condition] ?? [];
  return (
    looked !== undefined && addressOf(looked.request) === addressOf(review.request) && looked.tag !== etag
  );
}
