import { CONNECTOR_TYPES, type ConnectorType, type StepUse } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { faultIf, lookUp, parseShape, prefixPaths, faultIfUnknown, type Fault, type Path } from './faults.ts';
import { connectorPartOf, NO_CONNECTION, SHARED_STEP_KEYS, type ActionDefinition } from './schema/action.ts';
import { settingsOf, type ConnectionDefinition } from './schema/connection.ts';
import type { Document } from './schema/document.ts';

export const connectorTypeOf = (connection: ConnectionDefinition): ConnectorType =>
  CONNECTOR_TYPES[connection.type] as ConnectorType;

/** The connector type of the connection with this name. Undefined if the configuration has no such connection. */
export function connectorTypeNamed({ connections }: Document, name: string): ConnectorType | undefined {
  const connection = lookUp(connections, name);
  return connection && connectorTypeOf(connection);
}

interface PlacedStep {
  readonly path: Path;
  readonly place: keyof typeof SHARED_STEP_KEYS;
  readonly use: StepUse;
  readonly connection: string;
  readonly step: JsonObject;
  /** The observations made before this step. */
  readonly observations: readonly string[];
}

export function stepsOf(action: ActionDefinition): PlacedStep[] {
  const { observe, apply, reconcile, connection, effect } = action;
  const observations = Object.keys(observe);
  const steps = Object.entries(observe).map(([name, step], index): PlacedStep => {
    const earlier = observations.slice(0, index);
    const at = { path: ['observe', name], connection: step.connection ?? connection, observations: earlier };
    return { ...at, place: 'observe', use: 'observe', step };
  });
  if (apply) {
    const use = effect === 'read' ? 'read' : 'write';
    steps.push({ path: ['apply'], place: 'apply', use, connection, step: apply, observations });
  }
  if (reconcile) {
    const at = { path: ['reconcile'], connection: reconcile.connection ?? connection, observations };
    steps.push({ ...at, place: 'reconcile', use: 'reconcile', step: reconcile });
  }
  return steps;
}

/** Checks a step against its connector, and fills in that connector's defaults. */
export function completeStep(document: Document, placed: PlacedStep): Fault[] {
  const { path, place, use, step, observations } = placed;
  const connection = lookUp(document.connections, placed.connection);
  if (placed.connection === NO_CONNECTION)
    return faultIf(place !== 'apply', path, 'needs a `connection`, here or in the action. Add one.');
  if (!connection) {
    const namedAt = 'connection' in step && place !== 'apply' ? path : [];
    return faultIfUnknown(
      [...namedAt, 'connection'],
      'connection',
      placed.connection,
      Object.keys(document.connections),
    );
  }
  const type = connectorTypeOf(connection);
  const parsed = parseShape<JsonObject>(type.step, connectorPartOf(step, place), SHARED_STEP_KEYS[place]);
  if (!parsed.ok) return prefixPaths(path, parsed.reason);
  Object.assign(step, parsed.value);
  return prefixPaths(
    path,
    type.validateStep(parsed.value, { use, settings: settingsOf(connection), observations }),
  );
}
