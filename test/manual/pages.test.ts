import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { ROOT } from '../support/program.ts';
import { ALL_PAGES, codeBlocksOf, configurationsOf, MANUAL_PAGES, tokensOf } from './pages.ts';

const anchorsOf = (page) =>
  tokensOf(page, 'heading').map(({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const relativeLinksOf = (page) =>
  tokensOf(page, 'link', 'image')
    .filter(({ href }) => !URL.canParse(href))
    .map(({ href }) => {
      const [path, anchor] = href.split('#');
      return { page, href, file: path ? join(dirname(page), path) : page, anchor };
    });

test('every relative link leads to a file, and to a heading that is in it', () => {
  const links = ALL_PAGES.flatMap(relativeLinksOf);
  const resolves = ({ file, anchor }) =>
    existsSync(join(ROOT, file)) && (anchor === undefined || anchorsOf(file).includes(anchor));
  expect(links).not.toEqual([]);
  expect(links.filter((link) => !resolves(link)).map(({ page, href }) => `${page}: ${href}`)).toEqual([]);
});

test('the index lists every page', () => {
  const listed = ['docs/README.md', ...relativeLinksOf('docs/README.md').map(({ file }) => file)];
  expect(new Set(listed)).toEqual(new Set(MANUAL_PAGES));
});

test('every YAML and JSON sample parses', () => {
  const parsers = { yaml: parse, json: JSON.parse };
  for (const page of ALL_PAGES)
    for (const { language, text } of codeBlocksOf(page).filter((block) => block.language in parsers))
      expect(() => parsers[language](text), `${page}:\n${text}`).not.toThrow();
});

test.each(ALL_PAGES.flatMap((page) => configurationsOf(page).map((text) => [page, text])))(
  'the configuration in %s loads without a warning',
  async (_, text) => {
    const file = join(folderWith({ 'countersign.yaml': text }), 'countersign.yaml');
    expect((await loadConfiguration(file)).warnings).toEqual([]);
  },
);
