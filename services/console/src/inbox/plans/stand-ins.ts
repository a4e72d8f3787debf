import { standInFor, type StepReference } from '@countersign/core';
import { Markup, markup, type Content } from '../markup.ts';

/** A diff marks changed words, which splits a stand-in if the old text too had a full stop. */
const WORD_TAG = /<\/?ins>/g;

/**
 * Marks each value that comes from an earlier step, wherever a step's summary, targets, diff or request has put it. A
 * stand-in holds no character that HTML escapes, and text holds no `<`, so this finds it in the finished markup.
 */
export function markingStandIns(
  content: Content,
  references: readonly Pick<StepReference, 'step' | 'path'>[] = [],
): Content {
  if (references.length === 0) return content;
  const marks = new Map(
    references.map((reference) => [
      standInFor(reference),
      markup`<mark class="from-step">${reference.path} from step ${reference.step + 1}</mark>`.html,
    ]),
  );
  // One path may begin with another's stand-in.
  const longestFirst = [...marks.keys()].sort((one, other) => other.length - one.length);
  const patterns = longestFirst.map((standIn) =>
    Array.from(standIn, (character) => character.replace('.', '\\.')).join(`(?:${WORD_TAG.source})*`),
  );
  const html = markup`${content}`.html.replace(new RegExp(`<[^>]*>|${patterns.join('|')}`, 'g'), (found) => {
    const mark = marks.get(found.replace(WORD_TAG, ''));
    return mark === undefined ? found : mark + (found.match(WORD_TAG) ?? []).join('');
  });
  return new Markup(html);
}
