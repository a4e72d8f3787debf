import ts from 'typescript';
import { expect, test } from 'vitest';
import { read } from './pages.ts';

const PAGE = read('docs/concepts/promises.md');

/** The page lists a file as "- `path`", with the exact titles of its tests or suites indented below it. */
const testsNamedIn = (text) =>
  [...text.matchAll(/^- `(\S+)`\n((?: {2}- .+\n)+)/gm)].flatMap(([, file, titles]) =>
    [...titles.matchAll(/^ {2}- (.+)$/gm)].map(([, title]) => ({ file, title })),
  );

/** The name that begins a call such as `test(…)` or `describe.each(…)(…)`. */
const calleeOf = (node) => (ts.isIdentifier(node) ? node.text : node.expression && calleeOf(node.expression));

function titlesIn(file) {
  const titles = [];
  const visit = (node) => {
    if (ts.isCallExpression(node) && ['test', 'it', 'describe'].includes(calleeOf(node))) {
      const [title, body] = node.arguments;
      if (body && ts.isStringLiteralLike(title)) titles.push(title.text);
    }
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, read(file), ts.ScriptTarget.Latest));
  return titles;
}

test('each of the eleven promises has a limit, and names tests', () => {
  const promises = PAGE.split(/^## /m).slice(1);
  expect(promises).toHaveLength(11);
  for (const promise of promises) {
    expect(promise).toContain('**Limit.**');
    expect(testsNamedIn(promise), promise).not.toEqual([]);
  }
});

test('every item in the lists is a file or one of its titles, so that none goes unchecked', () => {
  expect(PAGE.replace(/^- `\S+`\n( {2}- .+\n)+/gm, '')).not.toMatch(/^ *- /m);
});

test.each(testsNamedIn(PAGE))('$file has the test $title', ({ file, title }) => {
  expect(titlesIn(file)).toContain(title);
});
