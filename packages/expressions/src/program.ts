// Turns a syntax tree into closures, once, so that evaluation does no look-ups by name.
import type { ASTNode } from '@marcbachmann/cel-js';
import { spend, STEPS } from './budget.ts';
import { ExpressionError, quote } from './errors.ts';
import { findFunction, linearPattern, matchesLiteral } from './functions.ts';
import { LOOSE_NAMES } from './loose-names.ts';
import { entryOf, operators } from './operators.ts';
import { sortedKeysOf } from './strings.ts';
import { bindingOf, childrenOf, fieldOf, isAccess, isOptional, sourceOf, stringLiteralOf } from './syntax.ts';
import type { Access, Binding } from './syntax.ts';
import type { Scope } from './types.ts';
import { asBoolean, asInteger, asKey, asNumber, exact, isList, isMap, kindOf } from './values.ts';
import { mismatch, type Value } from './values.ts';

/** What a node costs whatever its operands are. What grows with them is charged where they are read. */
const STEPS_PER_NODE = 2;
const STEPS_PER_CALL = 10;
/** An error records its stack. */
const STEPS_PER_FAILURE = 1200;

const TEXT_TESTS = ['contains', 'startsWith', 'endsWith', 'matches'];
const TEXT_SEARCHES = ['indexOf', 'lastIndexOf'];
const TEXT_CUTS = ['substring', 'split', 'charAt', 'replace', 'trim'];

/** The state of one evaluation. A getter in the scope may start another, with a frame of its own. */
interface Frame {
  readonly scope: Scope;
  /** The values of macro variables, by nesting depth. */
  readonly locals: Value[];
}

type Evaluator<T = Value> = (frame: Frame) => T;

const isListOfLiterals = (node: ASTNode): boolean =>
  node.op === 'list' && node.args.every(({ op }) => op === 'value');

/** The most that one pass over a tree's nodes costs. It is charged for an evaluation, and for each turn of a loop. */
export function stepsOf(node: ASTNode): number {
  if (isListOfLiterals(node)) return STEPS_PER_NODE;
  const isCall = node.op === 'call' || node.op === 'rcall';
  const builds = node.op === 'list' || node.op === 'map';
  const stepsPerChild = builds ? (node.op === 'map' ? STEPS.builtEntry : STEPS.builtItem) : 0;
  return childrenOf(node).reduce(
    (sum, child) => sum + stepsPerChild + stepsOf(child),
    isCall || builds ? STEPS_PER_CALL : STEPS_PER_NODE,
  );
}

export function compileNode(node: ASTNode, bound: readonly string[]): Evaluator {
  const compile = (child: ASTNode) => compileNode(child, bound);
  switch (node.op) {
    case 'value': {
      const literal = node.args;
      // The parser keeps only the low byte of each character.
      if (literal instanceof Uint8Array && /\P{ASCII}/u.test(node.input.slice(node.start, node.end))) {
        throw new ExpressionError("a bytes literal can hold only ASCII and escapes: write bytes('…')");
      }
      const isPlain = literal === null || typeof literal === 'string' || typeof literal === 'boolean';
      const value = isPlain || literal instanceof Uint8Array ? literal : exact(Number(literal));
      return () => value;
    }
    case 'id':
      return compileVariable(node.args, bound);
    case '.':
    case '[]':
    case '.?':
    case '[?]':
      if (isOptional(node))
        throw new ExpressionError(`${sourceOf(node)} may be missing: add .orValue(…) or .hasValue()`);
      return compileAccess(node, bound);
    case 'list': {
      const items = node.args.map(compile);
      const build: Evaluator = (frame) => items.map((item) => item(frame));
      let constant: Value | undefined;
      return isListOfLiterals(node) ? (frame) => (constant ??= build(frame)) : build;
    }
    case 'map':
      return compileMap(node.args.map(([key, value]) => [compile(key), compile(value)]));
    case '!_': {
      const operand = compileCondition(node.args, bound, '"!"');
      return (frame) => !operand(frame);
    }
    case '-_': {
      const operand = compile(node.args);
      return (frame) => 0 - asNumber(operand(frame), '"-"');
    }
    case '?:': {
      const condition = compileCondition(node.args[0], bound, '"?"');
      const [whenTrue, whenFalse] = [compile(node.args[1]), compile(node.args[2])];
      return (frame) => (condition(frame) ? whenTrue(frame) : whenFalse(frame));
    }
    case '&&':
    case '||': {
      const operands = node.args.map((operand) => compileCondition(operand, bound, `"${node.op}"`));
      const decisive = node.op === '||';
      return (frame) => shortCircuit(operands, decisive, (operand) => operand(frame));
    }
    case 'call':
    case 'rcall': {
      const binding = bindingOf(node);
      return binding ? compileBinding(binding, bound) : compileCall(node, bound);
    }
    case '+': {
      const [left, right] = [compile(node.args[0]), compile(node.args[1])];
      const add = operators['+'];
      return (frame) => {
        const operands = [left(frame), right(frame)] as const;
        const sum = add(...operands);
        return frame.scope[LOOSE_NAMES]?.derive(operands, sum) ?? sum;
      };
    }
    case 'in':
    case '==':
    case '!=':
    case '-':
    case '*':
    case '/':
    case '%':
    case '<':
    case '<=':
    case '>':
    case '>=': {
      const operator = operators[node.op];
      const [left, right] = [compile(node.args[0]), compile(node.args[1])];
      return (frame) => operator(left(frame), right(frame), frame.scope[LOOSE_NAMES]);
    }
  }
}

function compileCondition(node: ASTNode, bound: readonly string[], usedBy: string): Evaluator<boolean> {
  const step = compileNode(node, bound);
  return (frame) => asBoolean(step(frame), usedBy);
}

/** CEL's rule for `&&`, `||`, `all` and `exists`: one decisive item settles it, even if another fails. */
function shortCircuit<T>(items: readonly T[], decisive: boolean, test: (item: T) => boolean): boolean {
  let failure: ExpressionError | undefined;
  for (const item of items) {
    try {
      if (test(item) === decisive) return decisive;
    } catch (error) {
      if (!(error instanceof ExpressionError)) throw error;
      // This throws once the budget has run out, so a later decisive item cannot hide that error.
      spend(STEPS_PER_FAILURE);
      failure ??= error;
    }
  }
  if (failure) throw failure;
  return !decisive;
}

function compileVariable(name: string, bound: readonly string[]): Evaluator {
  const depth = bound.lastIndexOf(name);
  if (depth >= 0) return (frame) => frame.locals[depth] as Value;
  // A scope may inherit variables from another, but not `toString` and its like from every object.
  const mustBeOwn = name in Object.prototype;
  return ({ scope }) => {
    const value = mustBeOwn && !Object.hasOwn(scope, name) ? undefined : scope[name];
    if (value === undefined) throw new ExpressionError(`unknown variable "${name}"`);
    return value;
  };
}

function compileKey(node: Access, bound: readonly string[]): Evaluator {
  const key = node.args[1];
  return typeof key === 'string' ? () => key : compileNode(key, bound);
}

/**
 * A field written as `a.b` is matched exactly. Only a key in brackets can be a target's name in another spelling.
 */
const namesFor = (node: Access, frame: Frame) =>
  typeof node.args[1] === 'string' ? undefined : frame.scope[LOOSE_NAMES];

/** A computed key is named by its expression: its value may be private. */
function keyNameOf(node: Access): string {
  const field = fieldOf(node);
  return field === undefined ? `[${sourceOf(node.args[1] as ASTNode)}]` : quote(field);
}

/** Gives undefined where the parent has no such key or item. */
function compileLookUp(node: Access, bound: readonly string[]) {
  const readKey = compileKey(node, bound);
  const parentName = sourceOf(node.args[0]);
  const mayIndex = fieldOf(node) === undefined;
  const indexName = `an index into ${parentName}`;
  return (parent: Value, frame: Frame): Value | undefined => {
    if (isMap(parent)) return entryOf(parent, asKey(readKey(frame)), namesFor(node, frame));
    if (isList(parent) && mayIndex) return parent[asInteger(readKey(frame), indexName)];
    throw new ExpressionError(`cannot read ${keyNameOf(node)} of ${parentName}, which is ${kindOf(parent)}`);
  };
}

function compileAccess(node: Access, bound: readonly string[]): Evaluator {
  const readParent = compileNode(node.args[0], bound);
  const lookUpIn = compileLookUp(node, bound);
  return (frame) => {
    const parent = readParent(frame);
    const value = lookUpIn(parent, frame);
    if (value !== undefined) return value;
    const what = isList(parent) ? 'item' : 'key';
    throw new ExpressionError(`${sourceOf(node.args[0])} has no ${what} ${keyNameOf(node)}`);
  };
}

/** From the first `.?` or `[?]` on, a step that finds nothing, or a null, gives undefined. */
function compileOptional(node: ASTNode, bound: readonly string[]): Evaluator<Value | undefined> {
  if (!isAccess(node) || !isOptional(node)) return compileNode(node, bound);
  const readParent = compileOptional(node.args[0], bound);
  const lookUpIn = compileLookUp(node, bound);
  return (frame) => {
    const parent = readParent(frame) ?? null;
    return parent === null ? undefined : (lookUpIn(parent, frame) ?? undefined);
  };
}

function compileUnwrapping(name: string, operands: readonly ASTNode[], bound: readonly string[]): Evaluator {
  const [optional, fallback] = operands;
  if (!optional || !isOptional(optional) || operands.length !== (name === 'orValue' ? 2 : 1))
    throw new ExpressionError("write args.?note.orValue('') or args.?note.hasValue() for an optional field");
  const read = compileOptional(optional, bound);
  if (!fallback) return (frame) => read(frame) !== undefined;
  const readFallback = compileNode(fallback, bound);
  return (frame) => read(frame) ?? readFallback(frame);
}

function compileHas(operands: readonly ASTNode[], bound: readonly string[]): Evaluator {
  const [access] = operands;
  if (operands.length !== 1 || (access?.op !== '.' && access?.op !== '[]')) {
    throw new ExpressionError('has() needs one field, as in has(args.note)');
  }
  const readParent = compileNode(access.args[0], bound);
  const readKey = compileKey(access, bound);
  return (frame) => {
    const parent = readParent(frame);
    if (parent === null) return false;
    if (!isMap(parent)) throw mismatch('has()', 'a map', parent);
    return entryOf(parent, asKey(readKey(frame)), namesFor(access, frame)) !== undefined;
  };
}

function compileMap(entries: readonly (readonly [Evaluator, Evaluator])[]): Evaluator {
  return (frame) => {
    const map = Object.fromEntries(entries.map(([key, value]) => [asKey(key(frame)), value(frame)]));
    if (Object.keys(map).length < entries.length) throw new ExpressionError('a map repeats a key');
    return map;
  };
}

function compileCall(node: Extract<ASTNode, { op: 'call' | 'rcall' }>, bound: readonly string[]): Evaluator {
  const [name] = node.args;
  const operands = childrenOf(node);
  if (node.op === 'call' && name === 'has') return compileHas(operands, bound);
  if (name === 'orValue' || name === 'hasValue') return compileUnwrapping(name, operands, bound);
  const found = findFunction({ name, isMethod: node.op === 'rcall', arity: operands.length });
  const pattern = name === 'matches' ? stringLiteralOf(operands[1]) : undefined;
  if (pattern !== undefined) linearPattern(pattern);
  const run = pattern === undefined ? found : matchesLiteral;
  const steps = operands.map((operand) => compileNode(operand, bound));
  if (TEXT_CUTS.includes(name)) {
    return (frame) => {
      const values = steps.map((step) => step(frame));
      const made = run(...values);
      return frame.scope[LOOSE_NAMES]?.derive(values.slice(0, 1), made) ?? made;
    };
  }
  if (TEXT_SEARCHES.includes(name)) {
    return (frame) => {
      const [text, part, ...rest] = steps.map((step) => step(frame)) as [string, string, ...Value[]];
      const place = run(text, part, ...rest);
      const [folded] = place === -1 ? (frame.scope[LOOSE_NAMES]?.withPart(text, part) ?? []) : [];
      return folded ? run(...folded, ...rest) : place;
    };
  }
  if (!TEXT_TESTS.includes(name)) return (frame) => run(...steps.map((step) => step(frame)));
  return (frame) => {
    const [text, part] = steps.map((step) => step(frame)) as [string, string];
    if (run(text, part)) return true;
    const names = frame.scope[LOOSE_NAMES];
    const others = name === 'matches' ? names?.withPattern(text, part) : names?.withPart(text, part);
    return others?.some((operands) => run(...operands)) ?? false;
  };
}

function compileBinding(
  { macro, variable, subject, filter, body }: Binding,
  bound: readonly string[],
): Evaluator {
  const usedBy = `${macro}()`;
  const readSubject = compileNode(subject, bound);
  const items: Evaluator<readonly Value[]> = (frame) => {
    const value = readSubject(frame);
    if (isList(value)) return value;
    if (isMap(value)) return sortedKeysOf(value);
    throw mismatch(usedBy, 'a list or a map', value);
  };
  const compileForItem = (node: ASTNode) => {
    const step = compileNode(node, [...bound, variable]);
    const steps = stepsOf(node) + (macro === 'map' || macro === 'filter' ? STEPS.builtItem : STEPS_PER_NODE);
    return (frame: Frame, item: Value) => {
      spend(steps);
      frame.locals[bound.length] = item;
      return step(frame);
    };
  };
  const run = compileForItem(body);
  const predicate = filter ? compileForItem(filter) : run;
  const holds = (frame: Frame) => (item: Value) => asBoolean(predicate(frame, item), usedBy);
  const matching = (frame: Frame) => items(frame).filter(holds(frame));
  switch (macro) {
    case 'bind':
      return (frame) => run(frame, readSubject(frame));
    case 'all':
    case 'exists':
      return (frame) => shortCircuit(items(frame), macro === 'exists', holds(frame));
    case 'exists_one':
      return (frame) => matching(frame).length === 1;
    case 'filter':
      return matching;
    case 'map':
      return (frame) => (filter ? matching : items)(frame).map((item) => run(frame, item));
  }
}
