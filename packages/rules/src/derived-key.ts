import { variablesFor, type Action, type Situation } from '@countersign/config';
import { resolveDots, usualSpelling } from '@countersign/core';
import { renderPieces } from '@countersign/expressions';
import { evaluating } from './denied.ts';
import { spellingsOf, textOf } from './target-names.ts';

const render = (action: Action, key: string, situation: Situation) =>
  evaluating('key', () => renderPieces(key, variablesFor(action, situation)));

/**
 * One key for all spellings of an id. If two of them are different things after all, their arguments differ,
 * so the second is refused as a conflict and is never taken for done. Case counts, except in a UUID.
 */
export const deriveKey = (action: Action, key: string, situation: Situation): string =>
  render(action, key, situation)
    .map(({ text, expression }) => (expression && text !== '' ? usualSpelling(resolveDots(text)) : text))
    .join('');

/** The key from the arguments just as they came, which is what a log's unkeyed past knows an operation by. */
export function deriveKeyAsSent(action: Action, key: string, sent: Situation): string {
  const targets = [...new Set(spellingsOf(action, sent).map((spelling) => resolveDots(textOf(spelling))))];
  return textOf(render(action, key, { targets, ...sent }));
}
