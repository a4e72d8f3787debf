import { variablesFor, type Action, type Situation } from '@countersign/config';
import { ok, resolveDots, usualSpelling, type Denial, type Result } from '@countersign/core';
import { renderPieces } from '@countersign/expressions';
import { evaluating } from './denials.ts';
import { spellingsOf, textOf } from './target-names.ts';

const render = (action: Action, key: string, situation: Situation) =>
  evaluating('key', () => renderPieces(key, variablesFor(action, situation)));

/**
 * Derives one key for all spellings of an id. If two spellings do name different things, their arguments differ, so
 * the second call is refused as a conflict and is never reported as done. Case counts, except in a UUID.
 */
export function deriveKey(action: Action, key: string, situation: Situation): Result<string, Denial> {
  const pieces = render(action, key, situation);
  if (!pieces.ok) return pieces;
  return ok(
    pieces.value
      .map(({ text, expression }) => (expression && text !== '' ? usualSpelling(resolveDots(text)) : text))
      .join(''),
  );
}

/**
 * The key that the arguments give exactly as they were sent. Before the log's names were keyed, operations were named
 * by this.
 */
export function deriveKeyAsSent(action: Action, key: string, sent: Situation): Result<string, Denial> {
  const spellings = spellingsOf(action, sent);
  if (!spellings.ok) return spellings;
  const targets = [...new Set(spellings.value.map((spelling) => resolveDots(textOf(spelling))))];
  const pieces = render(action, key, { targets, ...sent });
  return pieces.ok ? ok(textOf(pieces.value)) : pieces;
}
