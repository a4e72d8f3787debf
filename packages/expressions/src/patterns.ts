import { fail, messageOf, ok, type Result } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';
import { oncePerBudget, spend, STEPS } from './budget.ts';
import { shorten } from './errors.ts';

const MAX_CACHED_PATTERNS = 500;
const MAX_CACHED_INSTRUCTIONS = 200_000;
/** Of the states that a cached pattern has learnt. */
const MAX_KEPT_BYTES = 64 * 1024;
const MAX_CAUSE_CHARS = 120;
const MAX_REPEATS = 1000;

const STEPS_PER_MATCH = 20;
/** How many steps of learning states one budget may leave uncounted, in the worst case. */
const UNCOUNTED_STEPS = 4_000_000;

/** The automaton that RE2 builds as it reads. */
type Dfa = ReturnType<RE2JS['re2']>['dfa'];

const cache = new LRUCache<string, RE2JS>({
  max: MAX_CACHED_PATTERNS,
  maxSize: MAX_CACHED_INSTRUCTIONS,
  sizeCalculation: (compiled) => compiled.programSize(),
});

/** Compiles a pattern that runs in linear time, or says why there can be none. */
export function compilePattern(pattern: string): Result<RE2JS, string> {
  const cached = cache.get(pattern);
  if (cached) return ok(cached);
  try {
    const compiled = RE2JS.compile(pattern);
    cache.set(pattern, compiled);
    return ok(compiled);
  } catch (error) {
    if (/\(\?<?[=!]/.test(pattern)) return fail('RE2 has no lookahead or lookbehind');
    if (/\\[1-9k]/.test(pattern)) return fail('RE2 has no backreferences');
    const cause = shorten(messageOf(error).replace('error parsing regexp: ', ''), MAX_CAUSE_CHARS);
    return fail(cause.includes('repeat count') ? `${cause} (RE2 counts to at most 1000)` : cause);
  }
}

/** Quoted text, flags, a repeat, a class, an escape or one character. */
const PATTERN_TOKEN =
  /\\Q[^]*?(?:\\E|$)|\(\?[\w-]*\)|\{(\d+)(?:,(\d*))?\}|\[\^?\]?(?:\[:\^?\w+:\]|\\[^]|[^\]\\])*\]|\\[pPx]\{\^?\w*\}|\\[^]|[^]/g;

/** Roughly how long a pattern is once its repeats are written out. A Unicode class has hundreds of ranges. */
function lengthWrittenOut(pattern: string): number {
  const groupStarts: number[] = [];
  let [length, lastLength] = [0, 0];
  for (const [token, least, most] of pattern.matchAll(PATTERN_TOKEN)) {
    if (token === '(') groupStarts.push(length++);
    else if (token === ')') lastLength = ++length - (groupStarts.pop() ?? 0);
    else if (least !== undefined) {
      const copies = Math.min(MAX_REPEATS, Math.max(Number(least), Number(most ?? 0)));
      length += lastLength * copies;
      lastLength *= copies + 1;
    } else if (/^[*+?]$|^\(\?|^\\Q\\E$/.test(token)) [length, lastLength] = [length + 1, lastLength + 1];
    else length += lastLength = token.length + 20 * (token.match(/\\p/gi)?.length ?? 0);
  }
  return length;
}

/** What compiling may cost, judged beforehand. A range that ignores case is folded letter by letter. */
export function stepsToCompile(pattern: string): number {
  const classes = pattern.match(/\\p/gi)?.length ?? 0;
  const wideRanges = /\(\?\w*i/.test(pattern) ? (pattern.match(/-(?:\\x\{|\P{ASCII})/gu)?.length ?? 0) : 0;
  return 5000 + 400 * lengthWrittenOut(pattern) + 100_000 * classes + 4_000_000 * wideRanges;
}

/** RE2 reads a character in one step once it has learnt the state that follows, and learning a state costs this. */
const stepsToLearn = (compiled: RE2JS): number => 300 + 12 * compiled.programSize();

/**
 * A copy that has learnt nothing, and is charged for each state that it learns. Some patterns have so many states
 * that a text can keep them learning, and they then cost a hundred times as much as others.
 */
function meteredCopyOf(compiled: RE2JS): RE2JS {
  spend(5000 + 300 * compiled.programSize());
  const copy = RE2JS.compile(compiled.pattern());
  const { dfa } = copy.re2();
  const [learn, match] = [dfa.step.bind(dfa), dfa.match.bind(dfa)];
  dfa.step = (...operands) => {
    spend(stepsToLearn(copy) + dfa.numClasses);
    return learn(...operands) as unknown;
  };
  dfa.match = (input: { endPos(): number }, ...rest) => {
    const verdict: unknown = match(input, ...rest);
    // It has given up, and the text is now matched against every instruction in turn.
    if (verdict === null) spend(3 * input.endPos() * copy.programSize());
    return verdict;
  };
  return copy;
}

interface Metered {
  readonly copy: RE2JS;
  last?: { readonly text: string; readonly isMatch: boolean };
}

const startMatching = () => ({ uncountedSteps: UNCOUNTED_STEPS, byPattern: new Map<string, Metered>() });

/** Whether a pattern matches anywhere in a text. Short texts use what the pattern has learnt from earlier calls. */
export function matchesWithinBudget(compiled: RE2JS, text: string): boolean {
  spend(STEPS_PER_MATCH + text.length * STEPS.comparedChar);
  const matching = oncePerBudget(startMatching, startMatching);
  const worstCase = (text.length + 1) * stepsToLearn(compiled);
  if (worstCase <= matching.uncountedSteps) {
    matching.uncountedSteps -= worstCase;
    const isMatch = compiled.test(text);
    const dfa = compiled.re2().lazyDFA as Dfa | null;
    if (dfa && dfa.maxMem - dfa.memBudget > MAX_KEPT_BYTES) dfa.clearCache();
    return isMatch;
  }
  const metered = matching.byPattern.get(compiled.pattern()) ?? { copy: meteredCopyOf(compiled) };
  matching.byPattern.set(compiled.pattern(), metered);
  // A rule is tried again for other spellings of its target, mostly on the very same text.
  if (metered.last?.text !== text) {
    spend(text.length);
    metered.last = { text, isMatch: metered.copy.test(text) };
  }
  return metered.last.isMatch;
}
