import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import { spend, STEPS, withinBudget } from './budget.ts';
import { ExpressionError, quote, shorten } from './errors.ts';
import { compileExpression } from './expression.ts';
import { valueAt } from './solve.ts';
import type { Expression, Piece, RenderedPart, Renderer, Scope, TemplatePart } from './types.ts';
import { kindOf, toText } from './values.ts';

/** Sources come only from trusted configuration, which bounds this. */
const cache = new Map<string, readonly TemplatePart[]>();

export function compileTemplate(source: string): readonly TemplatePart[] {
  let parts = cache.get(source);
  if (!parts) cache.set(source, (parts = split(source)));
  return parts;
}

/** The expressions that were written `{{ args.note? }}`. */
const optionals = new WeakSet<Expression>();

function compileOptional(source: string): Expression {
  // A copy, since the same expression may be required elsewhere.
  const expression = { ...compileExpression(source) };
  if (!expression.isReference || expression.references[0]?.length === 1) {
    throw new ExpressionError(
      `"?" may only follow a field, as in {{ args.note? }}, and not ${quote(source)}`,
    );
  }
  optionals.add(expression);
  return expression;
}

function split(source: string): TemplatePart[] {
  const parts: TemplatePart[] = [];
  let position = 0;
  for (let open = source.indexOf('{{'); open >= 0; open = source.indexOf('{{', position)) {
    if (open > position) parts.push({ kind: 'literal', literal: source.slice(position, open) });
    const close = findClose(source, open);
    const inside = source.slice(open + 2, close).trim();
    if (inside === '') throw new ExpressionError(`the {{ }} at character ${open + 1} is empty`);
    const isOptional = inside.endsWith('?') && !inside.includes('//');
    const expression = isOptional ? compileOptional(inside.slice(0, -1)) : compileExpression(inside);
    parts.push({ kind: 'expression', expression });
    position = close + 2;
  }
  if (position < source.length) parts.push({ kind: 'literal', literal: source.slice(position) });
  if (
    !loneExpression(parts) &&
    parts.some((part) => 'expression' in part && optionals.has(part.expression))
  ) {
    throw new ExpressionError('a field with "?" must be the whole value, with no text around it');
  }
  return parts;
}

/** Finds the `}}` that ends an expression, passing over its strings, comments and map literals. */
function findClose(source: string, open: number): number {
  const tokens = /('''|"""|'|")(?:\\[^]|(?!\1)[^\\])*(?:\1|$)|\/\/(?:(?!\}\}).)*|[{}]/g;
  tokens.lastIndex = open + 2;
  let depth = 0;
  for (const { 0: token, index } of source.matchAll(tokens)) {
    if (token === '{') depth++;
    else if (token === '}' && depth > 0) depth--;
    else if (token === '}' && source[index + 1] === '}') return index;
  }
  throw new ExpressionError(
    `the {{ at character ${open + 1} is not closed: ${quote(source.slice(open))} needs }} outside any quotes`,
  );
}

/** A YAML block scalar ends in a newline that its author did not mean as text. */
function loneExpression([first, second, third]: readonly TemplatePart[]): Expression | undefined {
  const nothingFollows = !second || (!third && second.kind === 'literal' && second.literal === '\n');
  return first?.kind === 'expression' && nothingFollows ? first.expression : undefined;
}

const nameOf = (expression: Expression) => `{{ ${shorten(expression.source)} }}`;

/** Every expression in the templates at any depth of a value. */
export function expressionsIn(value: Json): Expression[] {
  if (isJsonArray(value) || isJsonObject(value)) return Object.values(value).flatMap(expressionsIn);
  if (typeof value !== 'string') return [];
  return compileTemplate(value).flatMap((part) => (part.kind === 'expression' ? [part.expression] : []));
}

/** All the expressions of one template share a budget. */
export const renderPieces = (template: string, scope: Scope, allowCollections = true): Piece[] =>
  withinBudget(() => piecesOf(template, scope, allowCollections));

function piecesOf(template: string, scope: Scope, allowCollections: boolean): Piece[] {
  const parts = compileTemplate(template);
  return (loneExpression(parts) ? parts.slice(0, 1) : parts).map((part) => {
    if (part.kind === 'literal') return { text: part.literal };
    const { expression } = part;
    const result = expression.evaluate(scope);
    const name = nameOf(expression);
    if (!allowCollections && typeof result === 'object' && result !== null) {
      throw new ExpressionError(`${name} is ${kindOf(result)}, but only a string, number or bool fits here`);
    }
    return { text: toText(result, name), expression };
  });
}

/** The pieces of one name, or of several where the template is a lone expression that yields a list. */
export function renderNames(template: string, scope: Scope): Piece[][] {
  const expression = loneExpression(compileTemplate(template));
  const list = expression?.evaluate(scope);
  if (!isJsonArray(list)) return [renderPieces(template, scope)];
  const names = new Set(list.map((name) => (typeof name === 'string' ? name : JSON.stringify(name))));
  return Array.from(names, (text) => [{ text, expression }]);
}

export function createRenderer(scope: Scope): Renderer {
  const text = (template: string): string =>
    renderPieces(template, scope)
      .map((piece) => piece.text)
      .join('');

  const parts = (template: string): RenderedPart[] =>
    renderPieces(template, scope, false).map((piece) => ({
      text: piece.text,
      fromExpression: piece.expression !== undefined,
    }));

  function typed(template: string): Json {
    const lone = loneExpression(compileTemplate(template));
    if (!lone) return text(template);
    const value = lone.evaluate(scope);
    // A body may repeat one long text in many of its fields.
    if (typeof value === 'string') spend(value.length * STEPS.readChar);
    return value;
  }

  function isGiven(template: Json): boolean {
    const lone = typeof template === 'string' && loneExpression(compileTemplate(template));
    if (!lone || !optionals.has(lone)) return true;
    const [variable = '', ...fields] = lone.references[0] ?? [];
    return valueAt(scope[variable], fields) !== undefined;
  }

  function rendered(template: Json): Json {
    if (typeof template === 'string') return typed(template);
    if (isJsonArray(template)) return template.filter(isGiven).map(rendered);
    if (!isJsonObject(template)) return template;
    const given = Object.entries(template).filter(([, item]) => isGiven(item));
    return Object.fromEntries(given.map(([name, item]) => [name, rendered(item)]));
  }

  return {
    value: (template) => withinBudget(() => (isGiven(template) ? rendered(template) : null)),
    text,
    parts,
  };
}
