import { expect, test } from 'vitest';
import { markup } from '../markup.ts';
import { showDiff } from '../parts/diff.ts';
import { markingStandIns } from './stand-ins.ts';

const marked = (content, ...paths) =>
  markup`${markingStandIns(
    content,
    paths.map((path) => ({ step: 0, path })),
  )}`.html;

test("only the step's own stand-ins are marked, and never inside a tag", () => {
  const text = '__step0.a__b__ __step0Xa__ __step1.a__';
  expect(marked(markup`<p title="__step0.a__">${text}</p>`, 'a', 'a__b')).toBe(
    '<p title="__step0.a__"><mark class="from-step">a__b from step 1</mark> __step0Xa__ __step1.a__</p>',
  );
});

test.each(['ann@example.com', 'Order ref. id 12', '__step0.old__'])(
  'a diff against %s marks the stand-in whole',
  (before) => {
    const html = marked(showDiff({ before, after: 'Order __step0.id__' }), 'id');
    expect(html).toContain('id from step 1');
    expect(html.split('<ins>').length).toBe(html.split('</ins>').length);
  },
);
