import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { Json } from '@countersign/core';
import { failed } from '../answers.ts';
import type { Answer, Call, Connector, OpenContext } from '../connector.ts';
import { unlessAbsent } from '../paths.ts';
import { parseSizeBytes } from '../size.ts';
import { answerToError, applyChange, confirmChange, recheckPlaces } from './change.ts';
import { listFolder, readFile } from './look.ts';
import { prepareFiles, type ChangeRequest, type FilesRequest, type Workspace } from './request.ts';
import type { FilesSettings, FilesStep } from './type.ts';

const isChange = (request: FilesRequest): request is ChangeRequest =>
  request.operation !== 'read' && request.operation !== 'list';

export function openFiles(
  settings: FilesSettings,
  { folder }: OpenContext,
): Connector<FilesStep, FilesRequest> {
  const configuredRoot = resolve(folder, settings.root);
  const maxSizeBytes = parseSizeBytes(settings.max_size);
  // Changes take turns, so that two actions that give one file different target names cannot race here.
  let lastChange: Promise<unknown> = Promise.resolve();

  /** The root is followed anew each time, since it may itself be a symlink that is repointed. */
  async function workspaceFor({ signal }: Call): Promise<Workspace> {
    const root = await unlessAbsent(realpath(configuredRoot));
    if (root === undefined) throw new Error(`The connection's root, ${configuredRoot}, does not exist.`);
    return { root, maxSizeBytes, signal };
  }

  async function look(request: FilesRequest, call: Call): Promise<Json> {
    if (isChange(request)) throw new Error(`A ${request.operation} cannot be used to look at a file.`);
    const workspace = await workspaceFor(call);
    await recheckPlaces(request, workspace);
    return request.operation === 'read' ? readFile(request, workspace) : listFolder(request, workspace);
  }

  async function read(request: FilesRequest, call: Call): Promise<Answer> {
    const result = await look(request, call);
    return result === null
      ? failed('not_found', 'There is nothing at the path.')
      : { outcome: 'done', result };
  }

  function change(request: ChangeRequest, call: Call): Promise<Answer> {
    const answer = lastChange.then(async () => applyChange(request, await workspaceFor(call)));
    lastChange = answer.catch(() => undefined);
    return answer;
  }

  return {
    prepare: async (step, context) => prepareFiles(step, context.render, await workspaceFor(context)),
    observe: async (request, call) => ({ value: await look(request, call) }),
    apply: (request, send) =>
      (send.writes && isChange(request) ? change(request, send) : read(request, send)).catch(answerToError),
    async confirm(request, send) {
      if (!isChange(request)) return { outcome: 'unknown' };
      try {
        return await confirmChange(request, send.precondition, await workspaceFor(send));
      } catch {
        return { outcome: 'unknown' };
      }
    },
    close: () => Promise.resolve(),
  };
}
