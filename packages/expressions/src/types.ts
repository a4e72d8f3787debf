import type { Json } from '@countersign/core';

/** Variables by name. A property may be a getter, which runs only if the expression reaches it. */
export type Scope = Readonly<Record<string, Json | undefined>>;

export interface Expression {
  readonly source: string;
  /** Each variable with the fields that follow it literally: `a.b['c'][i].d` gives `['a', 'b', 'c']` and `['i']`. */
  readonly references: readonly (readonly string[])[];
  /** Each string literal that a reference is compared with by `==`, `!=` or `in [...]`. */
  readonly comparisons: readonly { readonly reference: readonly string[]; readonly literal: string }[];
  evaluate(scope: Scope): Json;
  /** As `evaluate`, but anything other than true or false throws. */
  test(scope: Scope): boolean;
}

export type TemplatePart = { readonly literal: string } | { readonly expression: Expression };

/** A piece of rendered text. Connectors encode or refuse the pieces that an expression yielded. */
export interface RenderedPart {
  readonly text: string;
  readonly fromExpression: boolean;
}

/** Renders templates in one scope. */
export interface Renderer {
  /** Renders every string at any depth. A string that is one `{{ }}` alone yields the typed value. */
  value(template: Json): Json;
  /** Strings, numbers and booleans become text, lists and maps JSON; `null` throws. */
  text(template: string): string;
  /** As `text`, piece by piece, but lists and maps throw too. */
  parts(template: string): RenderedPart[];
}
