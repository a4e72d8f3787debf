import { faultIf, prefixPaths, faultIfUnknown, type Fault } from '../faults.ts';
import { knownRoles } from '../roles.ts';
import type { Document } from '../schema/document.ts';

/** A channel for a misspelt name would stay silent, and nobody would notice. */
export function validateNotifications(document: Document): Fault[] {
  return Object.entries(document.notifications).flatMap(([name, { roles, people, requesters }]) =>
    prefixPaths(
      ['notifications', name],
      [
        ...faultIf(
          roles.length === 0 && people.length === 0 && !requesters,
          [],
          'reaches nobody. Add `roles`, `people` or `requesters: true`.',
        ),
        ...roles.flatMap((role, index) =>
          faultIfUnknown(['roles', index], 'role', role, knownRoles(document)),
        ),
        ...people.flatMap((person, index) =>
          faultIfUnknown(['people', index], 'person', person, Object.keys(document.people)),
        ),
      ],
    ),
  );
}
