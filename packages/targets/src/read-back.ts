import type { Action, Situation } from '@countersign/config';
import type { ReplyAccount } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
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
