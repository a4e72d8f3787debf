import { canonicalTarget, scopeCovers } from '@countersign/core';
import type { Call } from './call.ts';
import { Denied } from './denied.ts';
import type { Sighting } from './observe.ts';

/** Adds the targets that symlinks and the like really lead to. They must be in scope too. */
export function withAliases({ targets, scope }: Call, aliases: Sighting['aliases']): string[] {
  const real = aliases.flatMap((alias) =>
    targets
      .filter((target) => target === alias.name || target.endsWith(`/${alias.name}`))
      .map((target) => canonicalTarget(target.slice(0, -alias.name.length) + alias.real)),
  );
  if (!real.every((target) => scopeCovers(scope, target))) {
    throw new Denied({
      code: 'out_of_scope',
      message: 'The target is a link to something outside your scope.',
    });
  }
  return [...new Set([...targets, ...real])];
}
