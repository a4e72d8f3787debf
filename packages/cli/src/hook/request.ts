import { resolve } from 'node:path';
import type { Agent, ToolCall } from './agents/agent.ts';
import { fingerprintOf, without, type Fields, type VersionOf } from './fields.ts';
import { fileChangesOf, versionAt, type FileChange } from './file-changes.ts';
import { changedHiddenFiles, hiddenMatches } from './hidden-text.ts';
import type { Intent } from './intent.ts';
import {
  isFolder,
  isWithin,
  locate,
  projectPathsIn,
  realPathOf,
  repositoryAt,
  rootOfGlob,
  type Surroundings,
} from './paths.ts';

/** A tool call as Countersign is asked about it. The arguments still lack `call`, which names the one attempt. */
export interface Request {
  readonly action: Intent['action'];
  readonly args: Fields;
}

/** Undefined if no hidden file has changed. Otherwise those of a command's paths that have such a file under them. */
function pathsOverHiddenChanges(paths: string[], cwd: string, surroundings: Surroundings) {
  const changed = changedHiddenFiles(surroundings);
  if (changed?.length === 0) return undefined;
  return paths.filter(
    (word) => changed?.some((file) => isWithin(realPathOf(resolve(cwd, word)), file)) ?? true,
  );
}

function argsOf(
  intent: Intent,
  { tool, input, cwd, isRemote }: ToolCall,
  surroundings: Surroundings,
): Fields {
  switch (intent.action) {
    case 'run_command': {
      const { path, place } = locate(intent.folder ?? '.', cwd, surroundings);
      const options = Object.entries(intent.options).filter(([, value]) => value !== false && value !== null);
      const repository = repositoryAt(path);
      const paths = isRemote ? [] : projectPathsIn(intent.command, path, surroundings);
      const folders = paths.filter((word) => isFolder(resolve(path, word)) || isFolder(`${path}/${word}`));
      const mayShowDiff = intent.command.replace(/\\\n|["'\\]/g, '').includes('diff');
      const hiddenChanges = mayShowDiff && pathsOverHiddenChanges(paths, path, surroundings);
      return {
        command: intent.command,
        cwd: path,
        place: isRemote ? 'outside' : place,
        project_paths: paths,
        ...(folders.length > 0 && { project_folders: folders }),
        ...(hiddenChanges && { hidden_changes: hiddenChanges }),
        ...(repository !== undefined && repository !== surroundings.project && { other_repository: true }),
        ...(options.length > 0 && { options: Object.fromEntries(options) }),
      };
    }
    case 'edit_files':
      return { files: fileChangesOf(intent.edits, cwd, surroundings) };
    case 'read_files': {
      const folders = intent.paths.map((path) => locate(path, cwd, surroundings));
      const searched = folders.flatMap(({ path }) =>
        (intent.patterns ?? []).flatMap((pattern = '') => {
          const root = rootOfGlob(pattern);
          if (root === undefined) return [{ path: pattern, place: 'unclear' }];
          return root === '' ? [] : [locate(root, path, surroundings)];
        }),
      );
      const { search, patterns = [] } = intent;
      const globs = patterns.flatMap((glob) => (glob ? [glob] : []));
      const reached = folders.flatMap(({ path, place }) =>
        search && place === 'project' ? hiddenMatches(path, search, globs, surroundings) : [],
      );
      return { tool, input, files: [...folders, ...searched, ...reached] };
    }
    case 'use_web':
    case 'use_tool':
    case 'housekeeping':
      return { tool, input };
  }
}

export function requestFor(agent: Agent, call: ToolCall, surroundings: Surroundings): Request {
  const known = agent.intentOf(call.tool, call.input);
  // This machine's disk says nothing about a file on another.
  const intent: Intent = call.isRemote && known.action !== 'run_command' ? { action: 'use_tool' } : known;
  return { action: intent.action, args: argsOf(intent, call, surroundings) };
}

export const filesOf = ({ action, args }: Request): readonly FileChange[] =>
  action === 'edit_files' ? (args.files as FileChange[]) : [];

export const readsOnlyProject = ({ action, args }: Request): boolean =>
  action === 'read_files' && (args.files as Fields[]).every(({ place }) => place === 'project');

/** Equal for two requests that would have the same effect, whatever the hook found on the disk for each. */
export function effectOf(request: Request): string {
  const { action, args } = request;
  const files = filesOf(request).map(({ path, part, after, after_version }) => ({
    path,
    part,
    after,
    after_version,
  }));
  const rest = without(
    args,
    'call',
    'files',
    'place',
    'project_paths',
    'project_folders',
    'hidden_changes',
    'other_repository',
  );
  return fingerprintOf({ action, files, rest });
}

export const hasMoved = (request: Request, versionOf: VersionOf): boolean =>
  filesOf(request).some(({ path, version }) => versionAt(path, versionOf) !== version);

/** What the agent would ask for now. It equals the approved request unless a file or the call's effect has changed. */
export function requestNow(approved: Request, versionOf: VersionOf, askAgain: () => Request): Request {
  const { action, args } = approved;
  if (hasMoved(approved, versionOf)) {
    const files = filesOf(approved).map((file) => ({ ...file, version: versionAt(file.path, versionOf) }));
    return { action, args: { ...args, files } };
  }
  const now = askAgain();
  return effectOf(now) === effectOf(approved) ? approved : { action, args: { call: args.call, ...now.args } };
}
