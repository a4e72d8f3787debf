import type { ASTNode } from '@marcbachmann/cel-js';
import { shorten } from './errors.ts';

const TYPE_NAMES = new Set(
  'bool bytes double duration int list map null_type string timestamp uint'.split(' '),
);

/** A macro that names a variable: `subject.all(variable, body)` or `cel.bind(variable, subject, body)`. */
export interface Binding {
  readonly macro: 'all' | 'exists' | 'exists_one' | 'filter' | 'map' | 'bind';
  readonly variable: string;
  readonly subject: ASTNode;
  /** Only `map(variable, filter, body)` has one. */
  readonly filter?: ASTNode;
  readonly body: ASTNode;
}

export function bindingOf(node: ASTNode): Binding | undefined {
  if (node.op !== 'rcall') return undefined;
  const [macro, subject, [first, second, third, ...extra]] = node.args;
  if (first?.op !== 'id' || !second || extra.length > 0) return undefined;
  const variable = first.args;
  if (third) {
    if (macro === 'map') return { macro, variable, subject, filter: second, body: third };
    const isBind = macro === 'bind' && subject.op === 'id' && subject.args === 'cel';
    return isBind ? { macro, variable, subject: second, body: third } : undefined;
  }
  const loop = (['all', 'exists', 'exists_one', 'filter', 'map'] as const).find((name) => name === macro);
  return loop && { macro: loop, variable, subject, body: second };
}

export function childrenOf(node: ASTNode): readonly ASTNode[] {
  switch (node.op) {
    case 'value':
    case 'id':
      return [];
    case '.':
    case '.?':
      return [node.args[0]];
    case '!_':
    case '-_':
      return [node.args];
    case 'call':
      return node.args[1];
    case 'rcall':
      return [node.args[1], ...node.args[2]];
    case 'map':
      return node.args.flat();
    case 'list':
    case '[]':
    case '[?]':
    case '?:':
    case '&&':
    case '||':
    case 'in':
    case '+':
    case '==':
    case '!=':
    case '-':
    case '*':
    case '/':
    case '%':
    case '<':
    case '<=':
    case '>':
    case '>=':
      return node.args;
  }
}

export type Access = Extract<ASTNode, { op: '.' | '[]' | '.?' | '[?]' }>;

export const isAccess = (node: ASTNode): node is Access => ['.', '[]', '.?', '[?]'].includes(node.op);

/** The field that an access names literally, as `a.b` and `a['b']` do. */
export const fieldOf = ({ args: [, key] }: Access): string | undefined =>
  typeof key === 'string' ? key : stringLiteralOf(key);

/** Whether this is `a.?b` or `a[?b]`, or reads further into one. */
export const isOptional = (node: ASTNode): boolean =>
  isAccess(node) && (node.op === '.?' || node.op === '[?]' || isOptional(node.args[0]));

export const stringLiteralOf = (node: ASTNode | undefined): string | undefined =>
  node?.op === 'value' && typeof node.args === 'string' ? node.args : undefined;

/** Each pair that `==`, `!=` or `in [...]` compares, with either side of an equality first. */
export function comparedPairs(node: ASTNode): (readonly [ASTNode, ASTNode])[] {
  if (node.op !== '==' && node.op !== '!=' && node.op !== 'in') return [];
  const [left, right] = node.args;
  if (node.op !== 'in') return [node.args, [right, left]];
  return right.op === 'list' ? right.args.map((item) => [left, item]) : [];
}

/**
 * `type(x)` yields a name as a string, so a type's name becomes that string where the two are compared.
 * Anywhere else, `list` or `map` is a variable like any other.
 */
export function quoteTypeNames(node: ASTNode): void {
  for (const [subject, other] of comparedPairs(node)) {
    const asksType = subject.op === 'call' && subject.args[0] === 'type';
    if (asksType && other.op === 'id' && TYPE_NAMES.has(other.args)) Object.assign(other, { op: 'value' });
  }
  childrenOf(node).forEach(quoteTypeNames);
}

export const sourceOf = (node: ASTNode): string => shorten(node.input.slice(node.start, node.end));
