import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { ROOT } from '../support/program.ts';

export const read = (path) => readFileSync(join(ROOT, path), 'utf8');

export const MANUAL_PAGES = readdirSync(join(ROOT, 'docs'), { recursive: true })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

export const ALL_PAGES = ['README.md', 'CHANGELOG.md', ...MANUAL_PAGES];

/** A page's Markdown tokens of the given types, at any depth, in the order in which they are read. */
export function tokensOf(page, ...types) {
  const found = [];
  marked.walkTokens(marked.lexer(read(page)), (token) => {
    if (types.includes(token.type)) found.push(token);
  });
  return found;
}

/** A fence may name the file that the reader should save, as in ```yaml file=countersign.yaml. */
export const codeBlocksOf = (page) =>
  tokensOf(page, 'code').map(({ lang = '', text }) => {
    const [language, file] = lang.split(' file=');
    return { language, file, text: `${text}\n` };
  });

/** Only a whole configuration has `version` at its top level. */
export const configurationsOf = (page) =>
  codeBlocksOf(page)
    .filter(({ language, text }) => language === 'yaml' && /^version: 1$/m.test(text))
    .map(({ text }) => text);
