// A symlink gives a file a second name. The proposal gains the target that the real name would have given.
import { variablesFor } from '@countersign/config';
import { allOk, canonicalTarget, fail, ok, resolveDots, sameJson, scopeCovers } from '@countersign/core';
import type { Denial, Result } from '@countersign/core';
import { argumentPathOf, ExpressionError, renderPieces, solveFor, valueAt } from '@countersign/expressions';
import type { Piece } from '@countersign/expressions';
import { spellingsOf, targetOf, textOf, type Call, type Spelling } from '@countersign/rules';
import type { ObservedState } from './observe.ts';

type Alias = ObservedState['aliases'][number];

const outOfScope = (message: string) => fail({ code: 'out_of_scope', message });

const UNNAMED_LINK = outOfScope(
  'The path has a symlink, and this action has no target for where it leads. Use the real path.',
);

/** Each path in the action's steps that follows from the call alone. */
function pathsIn(call: Call): Spelling[] {
  const variables = variablesFor(call.action, call);
  return call.pathTemplates.flatMap((template) => {
    try {
      return [renderPieces(template, variables)];
    } catch (error) {
      if (error instanceof ExpressionError) return [];
      throw error;
    }
  });
}

/**
 * The targets of the same call with the real path in its arguments. Undefined if no arguments give that path, or if
 * an argument would change that no target includes.
 */
function throughArguments(call: Call, names: readonly Spelling[], path: Spelling, { real }: Alias) {
  const { action, agent, context, undoes } = call;
  const args = solveFor(real, path, call.args);
  if (!args) return undefined;
  const argumentsOf = (pieces: readonly Piece[]) =>
    pieces.map(({ expression }) => argumentPathOf(expression)).filter((fields) => fields !== undefined);
  const named = argumentsOf(names.flat());
  const isAccountedFor = argumentsOf(path).every(
    (fields) =>
      valueAt(args, fields) === valueAt(call.args, fields) || named.some((other) => sameJson(other, fields)),
  );
  if (!isAccountedFor) return undefined;
  const spellings = spellingsOf(action, { agent, context, undoes, args });
  return spellings.ok ? allOk(spellings.value.map(targetOf)) : spellings;
}

/**
 * If a target is a prefix followed by the path, the real path can simply take the path's place, even if no arguments
 * would give it.
 */
function throughPrefix(names: readonly Spelling[], path: Spelling, { real }: Alias) {
  // A path that is computed from arguments is refused, because rules could not be shown the arguments that give its
  // real path.
  if (
    path.some(
      ({ expression }) => expression && !argumentPathOf(expression) && !isTrusted(expression.references),
    )
  )
    return undefined;
  const sourceOf = (spelling: Spelling) =>
    spelling.map(({ text, expression }) => (expression ? `{{${expression.source}}}` : text)).join('');
  const found = names
    .filter((name) => `/${sourceOf(name)}`.endsWith(`/${sourceOf(path)}`))
    .map((name) => canonicalTarget(textOf(name).slice(0, -textOf(path).length) + real));
  return found.length > 0 ? ok(found) : undefined;
}

const isTrusted = (references: readonly (readonly string[])[]) =>
  references.every(([variable]) => variable === 'context' || variable === 'agent');

/** Adds the targets that symlinks really lead to. They must be in scope too, and a link that has none is refused. */
export function withAliases(call: Call, aliases: ObservedState['aliases']): Result<string[], Denial> {
  if (aliases.length === 0) return ok([...call.targets]);
  const [names, paths] = [spellingsOf(call.action, call), pathsIn(call)];
  if (!names.ok) return names;
  const found = aliases.flatMap((alias) => {
    const linked = paths.filter((path) => resolveDots(textOf(path)) === alias.name);
    const targetsThrough = (path: Spelling) =>
      throughArguments(call, names.value, path, alias) ??
      throughPrefix(names.value, path, alias) ??
      UNNAMED_LINK;
    return linked.length > 0 ? linked.map(targetsThrough) : [UNNAMED_LINK];
  });
  const named = allOk(found);
  if (!named.ok) return named;
  const real = named.value.flat();
  return real.every((target) => scopeCovers(call.scope, target))
    ? ok([...new Set([...call.targets, ...real])])
    : outOfScope('The target is a link to something outside your scope.');
}
