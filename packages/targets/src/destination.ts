import {
  connectorTypeOf,
  hashConnection,
  isDefinedAsShown,
  keyedHash,
  settingsOf,
  variablesIn,
  type Action,
  type ConnectionDefinition,
} from '@countersign/config';
import { LastingError, type Addressing } from '@countersign/connectors';
import { InputError, type JsonObject, type Translation } from '@countersign/core';
import type { Connections } from './connections.ts';

/** A proxy is only the way to a target, so rotating its password disturbs no proposal. */
function destinationOf(definition: ConnectionDefinition): JsonObject {
  const { proxy, ...destination } = settingsOf(definition);
  return destination;
}

function addressingOf(connections: Connections, name: string): Addressing | undefined {
  const definition = connections.definitionOf(name);
  const written = settingsOf(definition);
  return connectorTypeOf(definition).addressing?.(connections.fill(written), written);
}

/**
 * A keyed hash of the values that a connection takes from the environment, except those that its requests show
 * anyway.
 */
function hashOfValues(connections: Connections, name: string): string | undefined {
  const settings = Object.entries(destinationOf(connections.definitionOf(name)));
  if (variablesIn(settings).length === 0) return undefined;
  const shown = addressingOf(connections, name)?.shownSettings ?? [];
  const variables = new Set(variablesIn(settings.filter(([key]) => !shown.includes(key))));
  const values = [...variables].sort().map((variable) => connections.fill(`${variable}=\${${variable}}`));
  return values.length > 0 ? connections.names.hash('settings', values) : undefined;
}

/**
 * A keyed hash of the connection that `reconcile` uses, if `apply` uses another. Its requests are never recorded, so
 * nothing else shows where it led.
 */
function hashOfReconciler(
  connections: Connections,
  { apply, reconcile, connection }: Action,
): string | undefined {
  const name = reconcile?.connection ?? connection;
  if (!reconcile || (apply && name === connection)) return undefined;
  const definition = connections.definitionOf(name);
  return connections.names.hash('reconcile', definition.type, connections.fill(destinationOf(definition)));
}

type Bound = Pick<Translation, 'boundSettings' | 'reconcilesAt'>;

const boundActions = new WeakMap<Action, { readonly connections: Connections; readonly bound: Bound }>();

/**
 * The fields of a translation that bind its connections. Throws if a variable is missing or an address is unusable.
 */
export function bindConnections(connections: Connections, action: Action): Bound {
  const known = boundActions.get(action);
  const bound = known?.connections === connections ? known.bound : workOutBound(connections, action);
  if (bound !== known?.bound) boundActions.set(action, { connections, bound });
  return bound;
}

function workOutBound(connections: Connections, action: Action): Bound {
  const { apply, observe, connection } = action;
  const observedOn = Object.values(observe).map((step) => step.connection ?? connection);
  const hashes = [...new Set(apply ? [connection, ...observedOn] : observedOn)].flatMap(
    (name): [string, string][] => {
      const hash = hashOfValues(connections, name);
      return hash === undefined ? [] : [[name, hash]];
    },
  );
  const reconcilesAt = hashOfReconciler(connections, action);
  return {
    ...(hashes.length > 0 && { boundSettings: Object.fromEntries(hashes) }),
    ...(reconcilesAt !== undefined && { reconcilesAt }),
  };
}

type Shown = Bound & Pick<Translation, 'action' | 'request'>;

function isSameWriter(connections: Connections, review: Shown, action: Action): boolean {
  const { apply, connection } = action;
  if (!apply) return true;
  // A proposal from the first release has no `boundSettings`. Its request holds the values instead.
  if (review.boundSettings && review.boundSettings[connection] !== hashOfValues(connections, connection))
    return false;
  const plainHash = hashConnection(connections.definitionOf(connection));
  // If the connector cannot compare addresses, the hashes of the action and its connection must be unchanged.
  return (
    addressingOf(connections, connection)?.leadsTo(review.request, apply) ??
    (isDefinedAsShown(action, review.action.definitionHash) &&
      [plainHash, keyedHash(connections.names, plainHash)].includes(action.connectionHash))
  );
}

function isSameReconciler(connections: Connections, review: Shown, action: Action): boolean {
  const now = hashOfReconciler(connections, action);
  // The first release recorded no `reconcilesAt`, and hashed the definition with `reconcile` and its connection.
  return (
    now === undefined || now === review.reconcilesAt || review.action.definitionHash === action.verbatimHash
  );
}

/**
 * Whether the connections of `apply` and `reconcile` still lead where they led when the proposal was shown. What
 * another host says of a write proves nothing.
 */
export function isSameDestination(connections: Connections, review: Shown, action: Action): boolean {
  try {
    return (
      action.connection === review.action.connection &&
      isSameWriter(connections, review, action) &&
      isSameReconciler(connections, review, action)
    );
  } catch (error) {
    // A variable is missing, or an address is unusable.
    if (error instanceof InputError || error instanceof LastingError) return false;
    throw error;
  }
}
