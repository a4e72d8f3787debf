// What a schema says of each top-level argument, as far as a form needs it. Only `check` decides what is valid.
import type { Json } from '@countersign/core';
import { declaredNames, POSSIBLY, type SchemaNode } from './schema-node.ts';

/** A value is one of the `choices`, or has one of the `types`. Booleans and null count as choices. */
interface Allowed {
  readonly choices: readonly Json[];
  readonly types: readonly string[];
}

export interface DeclaredArgument {
  readonly name: string;
  readonly isRequired: boolean;
  /** Missing if the schema does not narrow the value down. */
  readonly allowed?: Allowed;
}

const CHOICES_BY_TYPE: Readonly<Record<string, readonly Json[]>> = { boolean: [true, false], null: [null] };

function eitherOf(alternatives: readonly (Allowed | undefined)[]): Allowed | undefined {
  if (alternatives.length === 0 || !alternatives.every((one) => one !== undefined)) return undefined;
  return {
    choices: [...new Set(alternatives.flatMap(({ choices }) => choices))],
    types: [...new Set(alternatives.flatMap(({ types }) => types))],
  };
}

function listedBy({ keywords }: SchemaNode): Allowed | undefined {
  const choices = keywords.const === undefined ? (keywords.enum as Json[] | undefined) : [keywords.const];
  return choices && { choices, types: [] };
}

const branchedBy = (node: SchemaNode) =>
  eitherOf([...node.children('anyOf'), ...node.children('oneOf')].map((branch) => allowedBy([branch])));

function typedBy({ keywords }: SchemaNode): Allowed | undefined {
  const types = [(keywords.type ?? []) as string | string[]].flat();
  return eitherOf(
    types.map((type) => ({
      choices: CHOICES_BY_TYPE[type] ?? [],
      types: type in CHOICES_BY_TYPE ? [] : [type],
    })),
  );
}

/** All of `nodes` apply to the value, so the narrowest kind of description among them is taken. */
function allowedBy(nodes: readonly SchemaNode[]): Allowed | undefined {
  const applying = nodes.flatMap(({ always }) => always);
  return [listedBy, branchedBy, typedBy].flatMap((read) => applying.flatMap((node) => read(node) ?? []))[0];
}

export function declaredArgumentsOf(root: SchemaNode): DeclaredArgument[] {
  const possible = root.through(POSSIBLY);
  const required = root.always.flatMap(({ keywords }) => (keywords.required ?? []) as readonly string[]);
  return declaredNames(possible).map((name) => {
    const within = (nodes: readonly SchemaNode[]) =>
      nodes.flatMap((node) => node.child('properties', name) ?? []);
    const allowed =
      allowedBy(within(root.always)) ?? eitherOf(within(possible).map((node) => allowedBy([node])));
    return { name, isRequired: required.includes(name), allowed };
  });
}
