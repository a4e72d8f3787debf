import { connectorTypeNamed } from '@countersign/config';
import { Shares } from '@countersign/process';
import type { HeldConfiguration } from '@countersign/service';
import type { FurtherNeeds } from '@countersign/work';

/**
 * A write takes one of its connection's places before its step begins. Otherwise it would start its lease, and
 * then wait for a socket that another agent's write holds.
 */
export function writePlacesOf(configuration: Pick<HeldConfiguration, 'latest'>): FurtherNeeds {
  const places = new Map<string, Shares>();
  return ({ facts: { effect, connection, performedBy } }) => {
    if (effect === 'read' || connection === null || performedBy === 'agent') return [];
    const size = connectorTypeNamed(configuration.latest.document, connection)?.concurrentWrites;
    if (size === undefined) return [];
    // An edit may give a name to another type of connection.
    const name = `${size} on ${connection}`;
    const shares = places.get(name) ?? new Shares(size);
    places.set(name, shares);
    return [[shares, 1]];
  };
}
