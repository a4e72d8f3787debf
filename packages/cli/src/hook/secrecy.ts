import { relative, sep } from 'node:path';
import { isWithin, placeOf, type Surroundings } from './paths.ts';

/** A hidden file of `settings` may hold a secret among them. In one of `secrets`, any value may be one. */
export type Secrecy = 'settings' | 'secrets';

/** These are shared with the repository or hold code that will run, so a reviewer must see all of an edit. */
const WORKFLOWS_AND_HOOKS =
  /^(?:(?:\.github|\.circleci|\.husky|\.git\/hooks)\/|\.gitlab-ci\.yml$|\.gitignore$)/;
const NAME_OF_SECRETS =
  /(?<![a-z])env(?:rc)?(?![a-z])|secret|credential|token|pass|auth|key|\.(?:pem|vars)$|^\.(?:aws|azure|docker|gnupg|kube|ssh|netrc|npmrc|pypirc)$/i;

/** Unlike the place `hidden`, this also holds outside the project, as of `~/.aws/credentials`. */
function secrecyAt(path: string, surroundings: Surroundings): Secrecy | undefined {
  const { project, ownFolder } = surroundings;
  if (placeOf(path, surroundings) === 'project') return undefined;
  if (isWithin(ownFolder, path)) return 'secrets';
  const names = (
    isWithin(project, path) ? relative(project, path).replace(WORKFLOWS_AND_HOOKS, '') : path
  ).split(sep);
  const firstHidden = names.findIndex((name) => name.startsWith('.'));
  if (firstHidden < 0) return undefined;
  return names.slice(firstHidden).some((name) => NAME_OF_SECRETS.test(name)) ? 'secrets' : 'settings';
}

export const strictestOf = (...all: (Secrecy | undefined)[]): Secrecy | undefined =>
  all.includes('secrets') ? 'secrets' : all.find(Boolean);

/** A hidden name may be a link to a plain one, or the other way round, so both count. */
export const secrecyOf = (namedPath: string, realPath: string, surroundings: Surroundings) =>
  strictestOf(secrecyAt(namedPath, surroundings), secrecyAt(realPath, surroundings));
