import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/program.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'), { recursive: true }).map((name) => `docs/${name}`),
].filter((path) => path.endsWith('.md'));

const anchorsIn = (page) =>
  [...read(page).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

test('each of the eleven promises has a limit, and names tests that exist', () => {
  const page = read('docs/concepts/promises.md');
  const promises = page.split(/^## /m).slice(1);
  expect(promises).toHaveLength(11);
  for (const promise of promises) expect(promise).toMatch(/\*\*Limit\.\*\*.*\n- `/s);
  for (const line of page.match(/^- .*$/gm)) {
    const [, file, quoted] = /^- `(\S+)`: "(.+)"$/.exec(line);
    for (const title of quoted.split('", "'))
      expect(read(file).includes(title), `${file}: ${title}`).toBe(true);
  }
});

test('every link in the manual leads to a file, and to a heading that is in it', () => {
  const broken = PAGES.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const file = path ? join(dirname(page), path) : page;
      const isWhole = existsSync(join(ROOT, file)) && (!anchor || anchorsIn(file).includes(anchor));
      return isWhole ? [] : [`${page}: ${link}`];
    }),
  );
  expect(broken).toEqual([]);
});
