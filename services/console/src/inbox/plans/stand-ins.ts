import { standInFor, type StepReference } from '@countersign/core';
import { Markup, markup, type Content } from '../markup.ts';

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
  const tagOrStandIn = new RegExp(`<[^>]*>|${longestFirst.join('|').replaceAll('.', '\\.')}`, 'g');
  return new Markup(markup`${content}`.html.replace(tagOrStandIn, (found) => marks.get(found) ?? found));
}
