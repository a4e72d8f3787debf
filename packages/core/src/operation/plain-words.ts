import { builtInCauseOf, causeOf, type Cause, type Caused } from './causes.ts';
import { wasEndedByEdit } from './deadline.ts';
import type { Explanation } from './proposal.ts';

export interface PlainWords extends Pick<Cause, 'kind' | 'brief' | 'sentence'> {
  /** What the record adds: which limit, which argument, or a person's reason. It may quote the agent or the target. */
  readonly particulars?: string;
  /** An operator's note, or what a target or a library reported. */
  readonly detail?: string;
}

/** A proposal has this shape. For a denial that is not recorded yet, pass the denial as `explanation`. */
interface Explained extends Caused {
  readonly explanation?: Pick<Explanation, 'message' | 'detail' | 'drift'>;
}

/**
 * The parts of our own messages that speak to the agent or name a setting, each with what a person reads in its place.
 * They are replaced on reading, since the log keeps the messages of earlier releases too.
 */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/ Propose again with `revises`\.$/, ''],
  [/ Read it again before you propose\.$/, ''],
  [/ Propose the rest again\.$/, ''],
  [/ Tell an operator\.$/, ''],
  [/ Use the real path\.$/, ''],
  [/ It has not run yet, and will be tried again\.$/, ''],
  [/ Try again in (\d+) s\.$/, ' It asked for a pause of $1 seconds.'],
  [/ Nothing was done\./, ''],
  [/ \(did you mean "([^"]{1,200})"\?\)/g, ' (the nearest name is "$1")'],
  [/ If you mean (.{1,2000}), write that\.$/, ' The right spelling may be $1.'],
  [/ outside your scope\.$/, " outside the agent's scope."],
  [/ to compare `expectedVersion` with\.$/, ', but the agent expected one.'],
  [/^Its reply does not meet `done_when`\./, 'Its reply does not say that it is done.'],
];

const NOT_SENT_AGAIN = /^Not sent again: (\w+)\.$/;

function reworded(text: string): string {
  const [, code] = NOT_SENT_AGAIN.exec(text) ?? [];
  if (code) return `It was not sent again. ${builtInCauseOf('approved', code)?.sentence ?? ''}`.trim();
  return REWORDINGS.reduce((rest, [pattern, plain]) => rest.replace(pattern, plain), text);
}

/** Begins the message of a check that has none of its own. The check's expression follows. */
export const CHECK_WITHOUT_MESSAGE = 'This must hold, and does not: ';

/** People read such a check's code as words, since an expression is for whoever wrote it. */
const withoutExpression = (text: string | undefined, code: string | undefined) => {
  if (!text?.startsWith(CHECK_WITHOUT_MESSAGE)) return text;
  return code === undefined
    ? "It would now fail one of the action's checks."
    : `The check says: ${code.replaceAll(/[_-]+/g, ' ')}.`;
};

const REDEFINED: Cause = {
  kind: 'drift',
  brief: 'action changed',
  sentence: "The action's configuration has changed since this was proposed.",
};

/**
 * Tells a person why a proposal ended, was put off or became `unknown`. Show this, and never `code` or `message`, which
 * are for the agent. Undefined if nothing has come in the proposal's way.
 */
export function plainWordsFor(explained: Explained): PlainWords | undefined {
  const cause = explained.code === 'stale' && wasEndedByEdit(explained) ? REDEFINED : causeOf(explained);
  if (!cause) return undefined;
  const { kind, brief, sentence } = cause;
  const told = explained.explanation ?? {};
  const message = kind === 'check' ? withoutExpression(told.message, explained.code) : told.message;
  const detail = explained.status === 'stale' ? withoutExpression(told.detail, undefined) : told.detail;
  const particulars = cause.message && message && (cause.message === 'ours' ? reworded(message) : message);
  return {
    kind,
    brief,
    sentence,
    ...(particulars && particulars !== sentence && { particulars }),
    ...(detail && { detail: kind === 'person' ? detail : reworded(detail) }),
  };
}
