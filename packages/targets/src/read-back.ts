import type { Action, Situation } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import type { Json, JsonObject } from '@countersign/core';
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

/** Whether what an action observes at this address now has another tag than the given one, or cannot be read. */
export async function hasOtherTag(
  connections: Connections,
  action: Action,
  situation: Situation,
  { url, tag }: { readonly url: Json | undefined; readonly tag: string },
  replies?: ReplyAccount,
): Promise<boolean> {
  const state = await observe(connections, action, situation, replies);
  if (!state.ok) return true;
  // A server that compresses a reply marks its tag as weak.
  const bare = (text: string) => text.replace(/^W\//, '');
  return Object.values(state.value.observations)
    .flat()
    .some(
      (looked) => looked.request.url === url && looked.tag !== undefined && bare(looked.tag) !== bare(tag),
    );
}
