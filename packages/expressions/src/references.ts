import type { ASTNode } from '@marcbachmann/cel-js';
import { bindingOf, childrenOf, comparedPairs, fieldOf, isAccess, stringLiteralOf } from './syntax.ts';
import type { Expression } from './types.ts';

/** The free variable and literal fields that a node consists of, if it is nothing else. */
function referenceOf(node: ASTNode, bound: readonly string[]): string[] | undefined {
  if (node.op === 'id') return bound.includes(node.args) ? undefined : [node.args];
  if (!isAccess(node)) return undefined;
  const field = fieldOf(node);
  const parent = referenceOf(node.args[0], bound);
  return parent && field !== undefined ? [...parent, field] : undefined;
}

const distinct = <T>(items: T[]): T[] => [
  ...new Map(items.map((item) => [JSON.stringify(item), item])).values(),
];

/** What a loop reads of its own variable. */
function itemsIn(node: ASTNode, of: string, variable: string): Expression['items'] {
  const fieldsOf = (part: ASTNode) => {
    const [name, ...fields] = referenceOf(part, []) ?? [];
    return name === variable ? fields : undefined;
  };
  const whole = fieldsOf(node);
  if (whole) return [{ of, fields: whole }];
  if (bindingOf(node)?.variable === variable) return [];
  const compared = comparedPairs(node).flatMap(([subject, other]) => {
    const [fields, literal] = [fieldsOf(subject), stringLiteralOf(other)];
    return fields && literal !== undefined ? [{ of, fields, literal }] : [];
  });
  return [...compared, ...childrenOf(node).flatMap((child) => itemsIn(child, of, variable))];
}

export function findReferences(root: ASTNode): Omit<Expression, 'source' | 'evaluate' | 'test'> {
  const references: string[][] = [];
  const comparisons: Expression['comparisons'][number][] = [];
  const otherKeys: (string | undefined)[] = [];
  const items: Expression['items'][number][] = [];

  function visit(node: ASTNode, bound: readonly string[]): void {
    const whole = referenceOf(node, bound);
    const binding = bindingOf(node);
    if (whole) {
      references.push(whole);
    } else if (binding) {
      const inner = [...bound, binding.variable];
      const [list, ...fields] = referenceOf(binding.subject, bound) ?? [];
      if (list !== undefined && fields.length === 0)
        for (const part of [binding.filter ?? [], binding.body].flat())
          items.push(...itemsIn(part, list, binding.variable));
      visit(binding.subject, bound);
      if (binding.filter) visit(binding.filter, inner);
      visit(binding.body, inner);
    } else {
      for (const [subject, other] of comparedPairs(node)) {
        const reference = referenceOf(subject, bound);
        const literal = stringLiteralOf(other);
        if (reference && literal !== undefined) comparisons.push({ reference, literal });
        // A loop over a map visits its keys.
        if (subject.op === 'id' && bound.includes(subject.args)) otherKeys.push(literal);
      }
      if (isAccess(node)) otherKeys.push(fieldOf(node));
      if (node.op === 'in') otherKeys.push(stringLiteralOf(node.args[0]));
      for (const child of childrenOf(node)) visit(child, bound);
    }
  }

  visit(root, []);
  return {
    references: distinct(references),
    isReference: referenceOf(root, []) !== undefined,
    comparisons: distinct(comparisons),
    items: distinct(items),
    otherKeys: distinct(otherKeys.filter((key) => key !== undefined)),
  };
}
