import type { Json } from '@countersign/core';
import { spend, withinBudget } from './budget.ts';
import { ExpressionError } from './errors.ts';
import { parse } from './parse.ts';
import { compileNode, stepsOf } from './program.ts';
import { findReferences } from './references.ts';
import { quoteTypeNames } from './syntax.ts';
import type { Expression, Scope } from './types.ts';
import { asBoolean, toJson } from './values.ts';

/** Sources come only from trusted configuration, which bounds this. */
const cache = new Map<string, Expression>();

export function compileExpression(source: string): Expression {
  const expression = cache.get(source) ?? compile(source);
  cache.set(source, expression);
  return expression;
}

function compile(source: string): Expression {
  if (source.trim() === '') throw new ExpressionError('the expression is empty');
  const tree = parse(source);
  quoteTypeNames(tree);
  const run = compileNode(tree, []);
  const steps = stepsOf(tree);

  function evaluate(scope: Scope): Json {
    try {
      return withinBudget(() => {
        spend(steps);
        const value = run({ scope, locals: [] });
        // Text has been paid for if it was built, and costs nothing if it was only looked up.
        return typeof value === 'string' ? value : toJson(value);
      });
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      throw new ExpressionError(`a value is too large or too deeply nested (${error.message})`);
    }
  }

  return {
    source,
    ...findReferences(tree),
    evaluate,
    test: (scope) => asBoolean(evaluate(scope), 'a condition'),
  };
}
