import type { Json } from '@countersign/core';
import type { LOOSE_NAMES, LooseNames } from './loose-names.ts';

/** Variables by name. A property may be a getter, which runs only if the expression reaches it. */
export type Scope = Readonly<Record<string, Json | undefined>> & { readonly [LOOSE_NAMES]?: LooseNames };

export interface Expression {
  readonly source: string;
  /** Each variable with the fields that follow it literally: `a.b['c'][i].d` gives `['a', 'b', 'c']` and `['i']`. */
  readonly references: readonly (readonly string[])[];
  /** Whether it is its one reference and nothing more, as `args.id` is. */
  readonly isReference: boolean;
  /** Each string literal that a reference is compared with by `==`, `!=` or `in [...]`. */
  readonly comparisons: readonly { readonly reference: readonly string[]; readonly literal: string }[];
  /** Names that it may look for in a map that no reference leads to, as `b` in `a.all(x, x.b)` or `'b' in a`. */
  readonly otherKeys: readonly string[];
  /** The fields that it reads of the items of a variable, as in `a.exists(x, x.b == 'c')`, with any `literal` compared. */
  readonly items: readonly {
    readonly of: string;
    readonly fields: readonly string[];
    readonly literal?: string;
  }[];
  evaluate(scope: Scope): Json;
  /** As `evaluate`, but anything other than true or false throws. */
  test(scope: Scope): boolean;
}

export type TemplatePart =
  | { readonly kind: 'literal'; readonly literal: string }
  | { readonly kind: 'expression'; readonly expression: Expression };

/** A piece of rendered text. Connectors encode or refuse the pieces that an expression yielded. */
export interface RenderedPart {
  readonly text: string;
  readonly fromExpression: boolean;
}

/** A piece of rendered text, with the expression that gave it unless it is the template's own. */
export interface Piece {
  readonly text: string;
  readonly expression?: Expression;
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
