import type { Agent, ToolCall } from './agents/agent.ts';
import { fingerprintOf, without, type Fields } from './fields.ts';
import { fileChangesOf, versionAt, type FileChange } from './file-changes.ts';
import type { Intent } from './intent.ts';
import { locate, projectPathsIn, repositoryAt, rootOfGlob, type Surroundings } from './paths.ts';

/** A tool call as Countersign is asked about it. The arguments still lack `call`, which names the one attempt. */
export interface Request {
  readonly action: Intent['action'];
  readonly args: Fields;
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
      return {
        command: intent.command,
        cwd: path,
        place: isRemote ? 'outside' : place,
        project_paths: isRemote ? [] : projectPathsIn(intent.command, path, surroundings),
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
      return { tool, input, files: [...folders, ...searched] };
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

/** Equal for two requests that would have the same effect, whatever the hook found on the disk for each. */
export function effectOf(request: Request): string {
  const { action, args } = request;
  const files = filesOf(request).map(({ path, part, after }) => ({ path, part, after }));
  const rest = without(args, 'call', 'files', 'place', 'project_paths', 'other_repository');
  return fingerprintOf({ action, files, rest });
}

export const hasMoved = (request: Request): boolean =>
  filesOf(request).some(({ path, version }) => versionAt(path) !== version);

/** What the agent would ask for now. It equals the approved request unless a file or the call's effect has changed. */
export function requestNow(approved: Request, askAgain: () => Request): Request {
  const { action, args } = approved;
  if (hasMoved(approved)) {
    const files = filesOf(approved).map((file) => ({ ...file, version: versionAt(file.path) }));
    return { action, args: { ...args, files } };
  }
  const now = askAgain();
  return effectOf(now) === effectOf(approved) ? approved : { action, args: { call: args.call, ...now.args } };
}
