// Finds where a time that a variable gives meets a value that no time can be compared or reckoned with. Such an
// expression fails for every call, or is always false.
import type { ASTNode } from '@marcbachmann/cel-js';
import { ExpressionError } from './errors.ts';
import { parse } from './parse.ts';
import { bindingOf, childrenOf, fieldOf, isAccess, sourceOf, stringLiteralOf } from './syntax.ts';
import { parseDuration, parseTimestamp } from './time.ts';

/** The variables that give times. All others hold JSON, which has none. */
export interface TimeVariables {
  readonly time?: string;
  /** A list whose items have a time in this field. */
  readonly list?: { readonly name: string; readonly field: string };
}

type Kind = 'timestamp' | 'duration' | 'json' | 'list' | 'item';

/** What is certain of a value. `isVariable` says that it comes from one of the time variables. */
interface Known {
  readonly kind?: Kind;
  readonly isVariable?: boolean;
}

type Locals = ReadonlyMap<string, Known>;

const COMPARISONS = ['<', '<=', '>', '>=', '==', '!='];
const EXAMPLES = { timestamp: "timestamp('2027-01-01T00:00:00Z')", duration: "duration('36h')" };

const isTemporal = (kind: Kind | undefined) => kind === 'timestamp' || kind === 'duration';

function canRead(kind: keyof typeof EXAMPLES, text: string): boolean {
  try {
    return (kind === 'timestamp' ? parseTimestamp(text) : parseDuration(text)) !== undefined;
  } catch (error) {
    if (error instanceof ExpressionError) return false;
    throw error;
  }
}

/** A sentence on what to write in place of `node`, where a value of this kind is needed. */
function adviceOn(node: ASTNode, kind: keyof typeof EXAMPLES): string {
  if (node.op !== 'value') return `Write it as ${kind}(${sourceOf(node)}).`;
  const text = stringLiteralOf(node) ?? '';
  const inHours = text.replace(/^(\d+)d$/, (_, days: string) => `${Number(days) * 24}h`);
  const readable = [inHours, `${text}T00:00:00Z`].find((one) => canRead(kind, one));
  return readable === undefined
    ? `A ${kind} is written like this example: ${EXAMPLES[kind]}.`
    : `Write it as ${kind}('${readable}').`;
}

function kindOfSum(op: string, left: Kind | undefined, right: Kind | undefined): Kind | undefined {
  if (!isTemporal(left) || !isTemporal(right)) return undefined;
  return left === right && (op === '-' || left === 'duration') ? 'duration' : 'timestamp';
}

export function findTimeFaults(source: string, { time, list }: TimeVariables): string[] {
  const faults: string[] = [];

  function checkPair(op: string, [own, known]: [ASTNode, Known], [other, { kind }]: [ASTNode, Known]): void {
    if (!known.isVariable || !isTemporal(known.kind)) return;
    const [name, [argument]] = other.op === 'call' ? other.args : ['', []];
    const text = stringLiteralOf(argument);
    if (isTemporal(kind) && name === kind && argument && text !== undefined && !canRead(kind, text))
      faults.push(`${sourceOf(other)} cannot be read. ${adviceOn(argument, kind)}`);
    const isComparison = COMPARISONS.includes(op);
    if (isComparison && isTemporal(kind) && kind !== known.kind)
      faults.push(
        `${sourceOf(own)} is a ${known.kind} and ${sourceOf(other)} is a ${kind}. Subtract one timestamp from another to get a duration.`,
      );
    if (kind !== 'json' || (other.op === 'value' && other.args === null)) return;
    const mayBeTime = op === '-' && known.kind === 'timestamp';
    const isDate = /^\d{4}-/.test(stringLiteralOf(other) ?? '');
    const wanted = isComparison ? known.kind : mayBeTime && isDate ? 'timestamp' : 'duration';
    const problem = `${sourceOf(own)} is a ${known.kind}, and ${sourceOf(other)} is not a ${wanted}.`;
    const alternative =
      mayBeTime && other.op !== 'value' ? ` If it holds a time, write timestamp(${sourceOf(other)}).` : '';
    faults.push(`${problem} ${adviceOn(other, wanted)}${alternative}`);
  }

  function visit(node: ASTNode, locals: Locals): Known {
    if (node.op === 'value') return { kind: 'json' };
    if (node.op === 'id') {
      if (locals.has(node.args)) return locals.get(node.args) as Known;
      if (node.args === time) return { kind: 'timestamp', isVariable: true };
      return { kind: node.args === list?.name ? 'list' : 'json' };
    }
    const binding = bindingOf(node);
    if (binding) {
      const { macro, variable, filter, body } = binding;
      const subject = visit(binding.subject, locals);
      const item: Known = {
        kind: subject.kind === 'list' ? 'item' : subject.kind === 'json' ? 'json' : undefined,
      };
      const inner = new Map(locals).set(variable, macro === 'bind' ? subject : item);
      if (filter) visit(filter, inner);
      const result = visit(body, inner);
      return macro === 'bind' ? result : macro === 'filter' ? subject : {};
    }
    if (node.op === 'in' && node.args[1].op === 'list') {
      const left = visit(node.args[0], locals);
      for (const item of node.args[1].args)
        checkPair('==', [node.args[0], left], [item, visit(item, locals)]);
      return {};
    }
    const parts = childrenOf(node).map((child): [ASTNode, Known] => [child, visit(child, locals)]);
    const [left, right] = parts;
    if (node.op === 'call')
      return { kind: (['timestamp', 'duration'] as const).find((name) => name === node.args[0]) };
    if (isAccess(node)) {
      const kind = left?.[1].kind;
      if (kind === 'item' && fieldOf(node) === list?.field) return { kind: 'timestamp', isVariable: true };
      if (kind === 'item') return { kind: fieldOf(node) === undefined ? undefined : 'json' };
      return { kind: kind === 'list' ? 'item' : kind === 'json' ? kind : undefined };
    }
    const isSum = node.op === '+' || node.op === '-';
    if (!left || !right || !(isSum || COMPARISONS.includes(node.op))) return {};
    checkPair(node.op, left, right);
    checkPair(node.op, right, left);
    if (!isSum) return {};
    const isVariable = parts.some(([, known]) => known.isVariable);
    return { kind: kindOfSum(node.op, left[1].kind, right[1].kind), isVariable };
  }

  visit(parse(source), new Map());
  return faults;
}
