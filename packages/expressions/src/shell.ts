// Only what is certain to mean the same in bash, sh and zsh counts as analysed. The rest is left for a person.
import { parse } from 'unbash';
import type { AndOr, Command, PipelineNode, Redirection, Word, WordPart } from 'unbash';
import { oncePerBudget, spend } from './budget.ts';
import { asString, type Value } from './values.ts';

const MAX_COMMAND_CHARS = 16_384;
/** The parser reads nested text again at each level. */
const MAX_OPENING_BRACKETS = 100;
const STEPS_PER_PARSED_CHAR = 200;
const STEPS_PER_REREAD_CHAR = 10;

/** No rule that lists programs can match it, so `commands.all(…)` is false rather than true of an empty list. */
const NOT_ANALYSED = {
  analysed: false,
  commands: [{ program: '?', args: [], words: ['?'] }],
  redirects: [],
};

const UNQUOTED_LITERAL = /^(?:[\p{L}\p{M}\p{N}_.,:=+@%/~-]|\\[^\n])*$/u;
/** A home folder, or in zsh the path of a program. */
const EXPANDS_A_NAME = /^[~=]|[=:]~/;
const BETWEEN_WORDS = /^[ \t\n;&|<>0-9]*$/;
const CONTROL_CHARACTER = /[^\P{Cc}\t\n]/u;

function isLiteralPart(part: WordPart): boolean {
  if (part.type === 'Literal') return UNQUOTED_LITERAL.test(part.text);
  if (part.type === 'DoubleQuoted')
    return part.parts.every(({ type, text }) => type === 'Literal' && !/(?<!\\)(?:\\\\)*\$[^\s]/.test(text));
  return part.type === 'SingleQuoted';
}

function isLiteral({ text, parts }: Word): boolean {
  if (!parts) return UNQUOTED_LITERAL.test(text) && !EXPANDS_A_NAME.test(text);
  const unquoted = parts.map((part) => (part.type === 'Literal' ? part.text : '')).join('');
  return parts.every(isLiteralPart) && !EXPANDS_A_NAME.test(unquoted);
}

/** The simple commands in a list or a pipeline, with `undefined` for each other kind. */
function simpleCommandsIn(node: PipelineNode | AndOr): (Command | undefined)[] {
  const isList = node.type === 'AndOr' || (node.type === 'Pipeline' && node.prefixes.length === 0);
  if (isList) return node.commands.flatMap(simpleCommandsIn);
  return [node.type === 'Command' ? node : undefined];
}

/** The words of a command and of its redirections, or undefined if it has anything else. */
function wordsOf({ name, prefix, suffix }: Command): Word[] | undefined {
  const words = [name, ...prefix, ...suffix].map((item) => (item?.type === 'Redirect' ? item.target : item));
  return words.every((word): word is Word => word?.type === 'Word' && isLiteral(word)) ? words : undefined;
}

/** The parser is tolerant, and drops comments, so this shows that it has passed over nothing but operators. */
function accountsFor(text: string, words: readonly Word[]): boolean {
  const inOrder = words.toSorted((one, other) => one.pos - other.pos);
  const gaps = inOrder.map(({ end }, index) => text.slice(end, inOrder[index + 1]?.pos));
  return [text.slice(0, inOrder[0]?.pos), ...gaps].every((gap) => BETWEEN_WORDS.test(gap));
}

function filesOf(redirect: Redirection): { operator: string; path: string }[] {
  if (redirect.type !== 'Redirect' || !redirect.target) return [];
  const { operator, target } = redirect;
  const copiesDescriptor = operator.endsWith('&') && /^[0-2-]$/.test(target.value);
  return copiesDescriptor || target.value === '/dev/null' ? [] : [{ operator, path: target.value }];
}

function describe({ name, args }: Command) {
  const words = [name, ...args].flatMap((word) => (word?.type === 'Word' ? [word.value] : []));
  return { program: words[0] ?? '', args: words.slice(1), words };
}

function analyse(text: string): Value {
  if (text.length > MAX_COMMAND_CHARS || CONTROL_CHARACTER.test(text)) return NOT_ANALYSED;
  const brackets = text.replaceAll(/[^([{]/g, '').length;
  if (brackets > MAX_OPENING_BRACKETS) return NOT_ANALYSED;
  spend(text.length * (STEPS_PER_PARSED_CHAR + brackets * STEPS_PER_REREAD_CHAR));
  const script = parse(text);
  if (script.errors?.length) return NOT_ANALYSED;
  const commands = script.commands.flatMap(({ command, background }) =>
    background ? [undefined] : simpleCommandsIn(command),
  );
  if (commands.length === 0 || !commands.every((command) => command !== undefined)) return NOT_ANALYSED;
  const words = commands.map(wordsOf);
  if (!words.every((each) => each !== undefined) || !accountsFor(text, words.flat())) return NOT_ANALYSED;
  return {
    analysed: true,
    commands: commands.map(describe),
    redirects: commands.flatMap(({ redirects }) => redirects.flatMap(filesOf)),
  };
}

export function shell(command: Value): Value {
  const text = asString(command, 'shell()');
  spend(text.length);
  return oncePerBudget(`shell ${text}`, () => analyse(text));
}
