import { existsSync, readlinkSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { VersionOf } from './fields.ts';
import { codeOf, Refusal } from './refusal.ts';

/** Both folders are real paths. */
export interface Surroundings {
  readonly project: string;
  /** Holds Countersign's configuration, keys and tokens. */
  readonly ownFolder: string;
  readonly versionOf: VersionOf;
}

/** `hidden` is in the project, under a name that begins with a dot. `unclear` could be read in several ways. */
export type Place = 'project' | 'hidden' | 'outside' | 'unclear';

export const isWithin = (folder: string, path: string): boolean =>
  path === folder || path.startsWith(folder.endsWith(sep) ? folder : folder + sep);

export const isFolder = (path: string): boolean =>
  statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;

const under = (folder: string, path: string) => (isAbsolute(path) ? path : folder + sep + path);

function linkAt(path: string): string | undefined {
  try {
    return readlinkSync(path);
  } catch {
    return undefined;
  }
}

/** Where the system would read or make an absolute path. A link to a missing file is followed too, as a write would. */
export function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error;
    const folder = realPathOf(dirname(path));
    const link = linkAt(path);
    return link === undefined ? join(folder, basename(path)) : realPathOf(under(folder, link));
  }
}

export function placeOf(realPath: string, { project, ownFolder }: Surroundings): Place {
  // An agent that is started in the home folder must not get all of that for its project.
  const isProjectTooWide = isWithin(project, realPathOf(resolve(homedir())));
  const touchesOwnFolder =
    dirname(realPath) === ownFolder ||
    ['hooks', '.countersign']
      .map((name) => join(ownFolder, name))
      .some((secret) => isWithin(secret, realPath) || isWithin(realPath, secret));
  if (isProjectTooWide || touchesOwnFolder || !isWithin(project, realPath)) return 'outside';
  const names = relative(project, realPath).split(sep);
  return names.some((name) => name.startsWith('.')) ? 'hidden' : 'project';
}

/** Some agents decode, unescape, trim or expand these before they open a file, and others do not. */
const REWRITTEN_BY_SOME = /%[\da-f]{2}|\\|^[\s~@"']|\s$|^file:/i;

/** The one spelling of a path that a tool was given. */
export function locate(
  spelling: string,
  cwd: string,
  surroundings: Surroundings,
): { path: string; place: Place } {
  const path = realPathOf(under(cwd, spelling));
  // Some tools drop `link/..` from the text, where the system would follow the link first.
  if (path !== realPathOf(resolve(cwd, spelling)) || /^~(\/|$)/.test(spelling))
    throw new Refusal(`${spelling} could mean two different files. Give an absolute path without "..".`);
  return { path, place: REWRITTEN_BY_SOME.test(spelling) ? 'unclear' : placeOf(path, surroundings) };
}

/** The folder at which a glob begins to search. Undefined if the glob could climb out of it, or seeks hidden names. */
export function rootOfGlob(pattern: string): string | undefined {
  const wildcardAt = pattern.search(/[*?[{(!]/);
  if (wildcardAt < 0) return pattern;
  const root = pattern.slice(0, pattern.lastIndexOf('/', wildcardAt) + 1);
  return /\.\.|[{,(|\s][/~]|(^|[/{,(|\s[])\.|\\/.test(pattern.slice(root.length)) ? undefined : root;
}

const MAX_SEARCHED_CHARACTERS = 2000;

/**
 * Those words of a command that name something in the project, since a rule cannot look at the disk. The split is
 * rough. That is safe, because each word is checked as it is listed, and a word that is not listed is not vouched for.
 */
export function projectPathsIn(command: string, cwd: string, surroundings: Surroundings): string[] {
  const words = new Set<string>();
  for (const [word] of command
    .slice(0, MAX_SEARCHED_CHARACTERS)
    .matchAll(/(?:'[^']*'|"[^"]*"|\\.|[^\s'"\\;|&<>])+/g)) {
    words.add(word.replace(/'([^']*)'|"([^"]*)"|\\(.)/g, '$1$2$3'));
  }
  return [...words].filter(
    (word) =>
      /^[^-]/.test(word) &&
      existsSync(under(cwd, word)) &&
      [under(cwd, word), resolve(cwd, word)].every(
        (path) => placeOf(realPathOf(path), surroundings) === 'project',
      ),
  );
}

/** The repository that git would use in a folder. A bare one counts, since its settings can name programs to run. */
export function repositoryAt(folder: string): string | undefined {
  const has = (name: string) => existsSync(join(folder, name));
  if (has('.git')) return folder;
  if (has('HEAD') && (has('objects') || has('commondir'))) return join(folder, 'HEAD');
  return dirname(folder) === folder ? undefined : repositoryAt(dirname(folder));
}
