import { connectorTypeOf, isDefinedAsShown, settingsOf, variablesIn, type Action } from '@countersign/config';
import type { Addressing } from '@countersign/connectors';
import { InputError, type Resolution } from '@countersign/core';
import type { Connections } from './connections.ts';

export function addressingOf(connections: Connections, name: string): Addressing | undefined {
  const definition = connections.definitionOf(name);
  const written = settingsOf(definition);
  return connectorTypeOf(definition).addressing?.(connections.fill(written), written);
}

const reconcileConnectionOf = ({ reconcile, connection }: Action) =>
  reconcile && (reconcile.connection ?? connection);

/** A keyed hash of what a connection takes from the environment, less what the action's requests show. */
function hashOfSettings(connections: Connections, action: Action, name: string): string | undefined {
  const settings = Object.entries(settingsOf(connections.definitionOf(name)));
  if (variablesIn(settings).length === 0) return undefined;
  // A request of `reconcile` is never recorded, so only the write's own request can show where that will go.
  const isOnlyInReconcile =
    name === reconcileConnectionOf(action) && !(action.apply && name === action.connection);
  const shown = isOnlyInReconcile ? [] : (addressingOf(connections, name)?.shownSettings ?? []);
  const variables = new Set(variablesIn(settings.filter(([key]) => !shown.includes(key))));
  const values = [...variables].sort().map((variable) => connections.fill(`${variable}=\${${variable}}`));
  return values.length > 0 ? connections.names.hash('settings', values) : undefined;
}

const boundByAction = new WeakMap<Connections, WeakMap<Action, Resolution['boundSettings']>>();

/** The `boundSettings` of an action's resolution. Throws if a variable is missing or an address is unusable. */
export function bindSettings(connections: Connections, action: Action): Resolution['boundSettings'] {
  const known = boundByAction.get(connections) ?? new WeakMap<Action, Resolution['boundSettings']>();
  if (known.has(action)) return known.get(action);
  const { apply, reconcile, observe, connection } = action;
  const lookUps = [...Object.values(observe), ...(reconcile ? [reconcile] : [])];
  const names = new Set([
    ...(apply ? [connection] : []),
    ...lookUps.map((step) => step.connection ?? connection),
  ]);
  const hashes = [...names].flatMap((name): [string, string][] => {
    const hash = hashOfSettings(connections, action, name);
    return hash === undefined ? [] : [[name, hash]];
  });
  const bound = hashes.length > 0 ? Object.fromEntries(hashes) : undefined;
  boundByAction.set(connections, known.set(action, bound));
  return bound;
}

type Shown = Pick<Resolution, 'action' | 'request' | 'boundSettings'>;

/**
 * Whether the connections of `apply` and `reconcile` still lead where they led when the proposal was shown. What
 * another host says of a write proves nothing.
 */
export function isSameDestination(connections: Connections, review: Shown, action: Action): boolean {
  const { apply, connection } = action;
  if (connection !== review.action.connection) return false;
  const names = [connection, reconcileConnectionOf(action) ?? connection];
  try {
    // A proposal from before settings were bound has none. Its request holds their values instead.
    const { boundSettings } = review;
    const now = bindSettings(connections, action);
    if (boundSettings && names.some((name) => boundSettings[name] !== now?.[name])) return false;
    const isRequestAlike = apply && addressingOf(connections, connection)?.leadsTo(review.request, apply);
    // After an edit, only a connection whose address the recorded request holds can be shown not to have moved.
    return isDefinedAsShown(action, review.action.definitionHash)
      ? isRequestAlike !== false
      : isRequestAlike === true && names.every((name) => name === connection);
  } catch (error) {
    if (error instanceof InputError) return false;
    throw error;
  }
}
