// The CEL library parses, and supplies the standard functions. Its evaluator never sees users' maps: it
// tells types apart by `value.constructor`, which a key of that name overrides, and it keeps whole numbers
// and fractions as types that do not mix.
import { Environment, EvaluationError, ParseError, type ASTNode } from '@marcbachmann/cel-js';
import { ExpressionError, messageOf, shorten } from './errors.ts';
import { exact, isMap, kindOf, type Value } from './values.ts';

const MAX_LIST_LITERAL_ITEMS = 10_000;
const MAX_CAUSE_CHARS = 120;

const environment = new Environment({
  unlistedVariablesAreDyn: true,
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

export interface Signature {
  readonly name: string;
  readonly isMethod: boolean;
  /** Counts a method's receiver. */
  readonly arity: number;
}

export const librarySignatures: readonly Signature[] = environment
  .getDefinitions()
  .functions.filter(({ receiverType }) => !/^(optional|CelNamespace)/i.test(receiverType ?? ''))
  .map(({ name, receiverType, params }) => ({
    name,
    isMethod: receiverType !== null,
    arity: params.length + (receiverType === null ? 0 : 1),
  }));

const toLibrary = (value: Value): unknown => (Number.isInteger(value) ? BigInt(value as number) : value);

/** Has the library evaluate `source`, in which the operands are named `v0`, `v1` and so on. */
export function delegate(label: string, source: string): (...operands: Value[]) => Value {
  let run: ((context: Record<string, unknown>) => unknown) | undefined;
  return (...operands) => {
    const unfit = () => new ExpressionError(`${label} cannot take ${operands.map(kindOf).join(' and ')}`);
    if (operands.some(isMap)) throw unfit();
    const context: Record<string, unknown> = {};
    operands.forEach((operand, index) => (context[`v${index}`] = toLibrary(operand)));
    let result: unknown;
    try {
      result = (run ??= environment.parse(source))(context);
    } catch (error) {
      if (!(error instanceof EvaluationError)) throw new ExpressionError(`${label} cannot use this value`);
      if (/overload|unsupported_type/.test(error.code)) throw unfit();
      // These quote the value, which may be private.
      if (/conversion|duration/.test(error.code)) throw new ExpressionError(`${label} cannot read this text`);
      throw new ExpressionError(shorten(error.summary, MAX_CAUSE_CHARS));
    }
    return typeof result === 'bigint' ? exact(Number(result)) : (result as Value);
  };
}

export function libraryFunction({ name, isMethod, arity }: Signature): (...operands: Value[]) => Value {
  const operands = Array.from({ length: arity }, (_, index) => `v${index}`);
  const call = isMethod ? `v0.${name}(${operands.slice(1).join()})` : `${name}(${operands.join()})`;
  return delegate(`${name}()`, call);
}
