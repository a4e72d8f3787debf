import type { ConfiguredNames } from '../log/activations.ts';
import type { StopScope } from './stop-scope.ts';

const FIELDS = ['agent', 'action', 'connection'] as const;

/**
 * The scopes that a stop must also cover after an edit. If a name in its scope was removed and other names were
 * added, any of those may be the new name.
 */
export function scopesAfterRenaming(
  scope: StopScope,
  before: ConfiguredNames,
  after: ConfiguredNames,
): StopScope[] {
  const renamed = FIELDS.reduce<StopScope[]>(
    (scopes, field) => {
      const name = scope[field];
      if (name === undefined || !before[field].includes(name) || after[field].includes(name)) return scopes;
      const added = after[field].filter((other) => !before[field].includes(other));
      return scopes.flatMap((one) => added.map((other) => ({ ...one, [field]: other })));
    },
    [scope],
  );
  return renamed.filter((one) => one !== scope);
}
