// The CEL library only parses. Its evaluator tells types apart by `value.constructor`, which a key of that name
// overrides, and its functions count UTF-16 units, fold all of Unicode and read the host's time zone.
import { messageOf } from '@countersign/core';
import { Environment, ParseError, type ASTNode } from '@marcbachmann/cel-js';
import { ExpressionError } from './errors.ts';

const MAX_LIST_LITERAL_ITEMS = 10_000;

const environment = new Environment({
  unlistedVariablesAreDyn: true,
  enableOptionalTypes: true,
  limits: { maxListElements: MAX_LIST_LITERAL_ITEMS, maxMapEntries: MAX_LIST_LITERAL_ITEMS },
});

export function parse(source: string): ASTNode {
  try {
    return environment.parse(source).ast;
  } catch (error) {
    if (!(error instanceof ParseError)) throw new ExpressionError(`syntax error: ${messageOf(error)}`);
    const place = error.range ? ` at character ${error.range.start + 1}` : '';
    throw new ExpressionError(`syntax error${place}: ${error.summary}`);
  }
}
