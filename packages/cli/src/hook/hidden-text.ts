// A search or a diff of a visible folder can print the lines of hidden files, which no path in the call names.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import type { Search } from './intent.ts';
import { isFolder, placeOf, repositoryAt, type Place, type Surroundings } from './paths.ts';

const MAX_ENTRIES = 200_000;
const MAX_HIDDEN_BYTES = 16 * 1024 * 1024;
const MAX_LISTED_FILES = 10;
const GIT_MS = 5000;
const MATCH_MS = 1000;

/** The names that git prints. It is run only where the starter would let the agent run it. */
function askGit({ project }: Surroundings, ...args: string[]): string[] {
  if (repositoryAt(project) !== project) return [];
  return execFileSync('git', ['--no-optional-locks', '-c', 'core.fsmonitor=false', ...args], {
    cwd: project,
    encoding: 'utf8',
    stdio: ['ignore', 'pipe', 'ignore'],
    timeout: GIT_MS,
    maxBuffer: MAX_HIDDEN_BYTES,
  })
    .split('\0')
    .filter(Boolean);
}

/** The hidden files whose lines `git diff` could print. Undefined if git cannot say. */
export function changedHiddenFiles(surroundings: Surroundings): string[] | undefined {
  try {
    return askGit(surroundings, 'status', '--porcelain', '-z', '--no-renames', '--untracked-files=no')
      .map((line) => join(surroundings.project, line.slice('XY '.length)))
      .filter((path) => placeOf(path, surroundings) !== 'project');
  } catch {
    return undefined;
  }
}

/** The endings that a glob such as `*.{ts,tsx}` demands. Undefined for a glob of any other form. */
function endingsOf(glob: string): string[] | undefined {
  const [, one, several] = /^[\w/*-]*\*\.(?:(\w+)|\{([\w,]+)\})$/.exec(glob) ?? [];
  return (one ?? several)?.split(',').map((ending) => `.${ending.toLowerCase()}`);
}

function hiddenFilesUnder(folder: string, globs: readonly string[], surroundings: Surroundings): string[] {
  const endings = globs.map(endingsOf);
  // A wide glob makes ripgrep enter the folders that git ignores.
  const ignored = endings.includes(undefined)
    ? []
    : askGit(surroundings, 'ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory');
  const skipped = new Set(ignored.map((name) => join(surroundings.project, name)));
  const isSought = (name: string) =>
    globs.length === 0 ||
    endings.some((some) => some?.some((end) => name.toLowerCase().endsWith(end)) ?? true);
  const [found, folders]: [string[], [string, boolean][]] = [[], [[folder, false]]];
  let entries = 0;
  for (const [parent, isParentHidden] of folders)
    for (const entry of readdirSync(parent, { withFileTypes: true })) {
      if (++entries > MAX_ENTRIES) throw new RangeError('The folder is too large.');
      const [path, isHidden] = [join(parent, entry.name), isParentHidden || entry.name.startsWith('.')];
      if (entry.isFile() && isHidden && isSought(entry.name)) found.push(path);
      if (entry.isDirectory() && !['.git', 'node_modules'].includes(entry.name) && !skipped.has(`${path}/`))
        folders.push([path, isHidden]);
    }
  return found;
}

/** JavaScript reads these otherwise than ripgrep or grep does, as in `[[:alpha:]]`, `\<`, `\pL` or `a{,2}`. */
const DIALECT = /\\[^\W_bBsSwWd]|\\[<>`']|\\b\{|\{,|\[\^?\]|\[(?:\\.|[^\]\\])*(?:\[|&&|--|~~)/;

/** Errs towards a match, since the agent may use any of several programs. */
function matcherOf({ pattern, isLiteral }: Search): (text: string) => boolean {
  const holds = (text: string) => text.toLowerCase().includes(pattern.toLowerCase());
  if (isLiteral) return holds;
  if (DIALECT.test(pattern.replace(/\\[\\[]/g, '_'))) throw new SyntaxError('The pattern is unclear.');
  // To grep, `\d` is the letter.
  const readings = [pattern, pattern.replaceAll('\\d', 'd')].map((one) => new RegExp(one, 'is'));
  return (text) => [text, ...text.split(/\r?\n/)].some((part) => readings.some((one) => one.test(part)));
}

/** The hidden files in which a search could find a line. If that cannot be told, it gives the folder as unclear. */
export function hiddenMatches(
  folder: string,
  search: Search,
  globs: readonly string[],
  surroundings: Surroundings,
): { path: string; place: Place }[] {
  const unclear = [{ path: folder, place: 'unclear' as const }];
  try {
    if (!isFolder(folder)) return [];
    if (search.ignoresNothing) return unclear;
    const files = hiddenFilesUnder(folder, globs, surroundings);
    if (files.length === 0) return [];
    if (files.reduce((bytes, path) => bytes + statSync(path).size, 0) > MAX_HIDDEN_BYTES) return unclear;
    const [matches, texts] = [matcherOf(search), files.map((path) => readFileSync(path, 'utf8'))];
    // Only this can interrupt a pattern that backtracks without end.
    const hits = runInNewContext(
      'texts.map(matches)',
      { texts, matches },
      { timeout: MATCH_MS },
    ) as boolean[];
    return files
      .filter((_, index) => hits[index])
      .slice(0, MAX_LISTED_FILES)
      .map((path) => ({ path, place: 'hidden' }));
  } catch {
    return unclear;
  }
}
