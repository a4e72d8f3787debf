import type { Action, Configuration, Situation } from '@countersign/config';
import { findChanges, type Denial, type JsonObject, type Proposal } from '@countersign/core';
import { bindLargeContent, withoutNewerBindings } from './bind.ts';
import type { Connections } from './connections.ts';
import { denialFrom } from './denied.ts';
import { observe } from './observe.ts';

/** The bound state as it would be recorded now. Nothing, if it cannot be read. */
export async function observeAgain(
  connections: Connections,
  action: Action,
  situation: Situation,
): Promise<JsonObject | undefined> {
  try {
    return bindLargeContent((await observe(connections, action, situation)).observed).observed as JsonObject;
  } catch (error) {
    denialFrom(error);
    return undefined;
  }
}

/** Denies unless the target is provably still as an executed write left it. */
export async function findChangeSince(
  connections: Connections,
  configuration: Configuration,
  { facts, details, explanation }: Proposal,
): Promise<Denial | undefined> {
  const action = configuration.actions.get(facts.action ?? '');
  const now = action && details && (await observeAgain(connections, action, details.review));
  if (!now || explanation?.left === undefined) {
    return {
      code: 'observation_failed',
      message: 'It cannot be shown that the target is as the write left it.',
    };
  }
  const drift = findChanges(
    explanation.left,
    withoutNewerBindings(now, explanation.left as JsonObject),
    'observed',
  );
  const message = 'The target has changed since the write, so undoing it would overwrite that change.';
  return drift.length > 0 ? { code: 'target_changed', message, drift } : undefined;
}
