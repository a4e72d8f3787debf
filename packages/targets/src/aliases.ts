// A symlink gives a file a second name. The proposal gains the target that the real name would have given.
import { variablesFor } from '@countersign/config';
import { canonicalTarget, resolveDots, sameJson, scopeCovers, type JsonObject } from '@countersign/core';
import {
  argumentPathOf,
  ExpressionError,
  renderPieces,
  solveFor,
  stringsIn,
  valueAt,
} from '@countersign/expressions';
import type { Piece } from '@countersign/expressions';
import { Denied, spellingsOf, targetOf, textOf, type Call, type Spelling } from '@countersign/rules';
import type { Sighting } from './observe.ts';

type Alias = Sighting['aliases'][number];

/** Where the steps of `files` and `command` name a file. */
const PATH_KEYS = ['read', 'list', 'write', 'delete', 'move', 'to', 'files'];

const outOfScope = (message: string) => new Denied({ code: 'out_of_scope', message });

/** Each path in the action's steps that follows from the call alone. */
function pathsIn(call: Call): Spelling[] {
  const { apply = {}, observe } = call.action;
  const variables = variablesFor(call.action, call);
  const steps = [apply, ...Object.values(observe)] as JsonObject[];
  return steps
    .flatMap((step) => PATH_KEYS.flatMap((key) => stringsIn(step[key])))
    .flatMap((template) => {
      try {
        return [renderPieces(template, variables)];
      } catch (error) {
        if (error instanceof ExpressionError) return [];
        throw error;
      }
    });
}

/** The targets of the same call with the real path in its arguments, if they show every argument that changes. */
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
  return isAccountedFor ? spellingsOf(action, { agent, context, undoes, args }).map(targetOf) : undefined;
}

/** Where a target is written as a prefix and then the path, any real path has a name, even one that no arguments give. */
function throughPrefix(names: readonly Spelling[], path: Spelling, { real }: Alias) {
  // Rules could not be shown the arguments behind a path that is computed.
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
  return found.length > 0 ? found : undefined;
}

const isTrusted = (references: readonly (readonly string[])[]) =>
  references.every(([variable]) => variable === 'context' || variable === 'agent');

/** Adds the targets that symlinks really lead to. They must be in scope too, and a link that has none is refused. */
export function withAliases(call: Call, aliases: Sighting['aliases']): string[] {
  if (aliases.length === 0) return [...call.targets];
  const [names, paths] = [spellingsOf(call.action, call), pathsIn(call)];
  const real = aliases.flatMap((alias) => {
    const found = paths
      .filter((path) => resolveDots(textOf(path)) === alias.name)
      .map((path) => throughArguments(call, names, path, alias) ?? throughPrefix(names, path, alias));
    if (found.length > 0 && found.every((targets) => targets !== undefined)) return found.flat();
    throw outOfScope(
      'The path has a symlink, and this action has no target for where it leads. Use the real path.',
    );
  });
  if (!real.every((target) => scopeCovers(call.scope, target))) {
    throw outOfScope('The target is a link to something outside your scope.');
  }
  return [...new Set([...call.targets, ...real])];
}
