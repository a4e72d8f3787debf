import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, type Json } from '@countersign/core';
import { untilAborted } from '@countersign/process';
import { failed, LastingError } from '../answers.ts';
import type { Answer, Call, Connector, OpenContext } from '../connector.ts';
import { answerToHoldBack, withSendGuard, type SendGuard } from '../send-guard.ts';
import { unlessAbsent } from '../paths.ts';
import { parseSizeBytes } from '../size.ts';
import { concealedPath, concealingErrors, readsEnvironment, writtenSettings } from '../written.ts';
import { answerToError, applyChange, confirmChange, recheckPlaces } from './change.ts';
import { listFolder, readFile } from './look.ts';
import { prepareFiles, type ChangeRequest, type FilesRequest, type Workspace } from './request.ts';
import type { FilesSettings, FilesStep } from './schema.ts';

const isChange = (request: FilesRequest): request is ChangeRequest =>
  request.operation !== 'read' && request.operation !== 'list';

/** A file that is too large, or is not text, stays so. */
function rethrowAsLasting(error: unknown): never {
  throw error instanceof InputError ? new LastingError(error.message, { cause: error }) : error;
}

export function openFiles(settings: FilesSettings, context: OpenContext): Connector<FilesStep, FilesRequest> {
  const written = writtenSettings(settings, context);
  const configuredRoot = resolve(context.folder, settings.root);
  const maxSizeBytes = parseSizeBytes(settings.max_size);
  // Changes take turns, so that two actions that give one file different target names cannot race here.
  let lastChange: Promise<unknown> = Promise.resolve();

  /** The root is followed anew each time, since it may itself be a symlink that is repointed. */
  async function workspaceFor({ signal }: Pick<Call, 'signal'>): Promise<Workspace> {
    const root = await unlessAbsent(realpath(configuredRoot));
    if (root === undefined) throw new Error(`The connection's root, ${configuredRoot}, does not exist.`);
    const shownRoot = readsEnvironment(written.root)
      ? concealedPath(written.root, configuredRoot, root)
      : root;
    return { root, shownRoot, maxSizeBytes, signal };
  }

  async function lookUp(request: FilesRequest, call: Call): Promise<Json> {
    if (isChange(request)) throw new LastingError(`A ${request.operation} cannot be used to look at a file.`);
    const workspace = await workspaceFor(call);
    await recheckPlaces(request, workspace);
    return request.operation === 'read'
      ? readFile(request, workspace, call.room)
      : listFolder(request, workspace, call.room);
  }

  async function read(request: FilesRequest, call: Call): Promise<Answer> {
    const result = await lookUp(request, call);
    return result === null
      ? failed('not_found', 'There is nothing at the path.')
      : { outcome: 'done', result };
  }

  function change(request: ChangeRequest, { signal, beginSending }: SendGuard): Promise<Answer> {
    const earlier = lastChange;
    const answer = untilAborted(signal, () => earlier).then(async () =>
      applyChange(request, { beginSending, ...(await workspaceFor({ signal })) }),
    );
    // A change that stops waiting must not let the next one overtake the change that is still being made.
    lastChange = Promise.allSettled([earlier, answer]).then(() => undefined);
    return answer;
  }

  const connector: Connector<FilesStep, FilesRequest> = {
    prepare: async (step, call) => prepareFiles(step, call.render, await workspaceFor(call)),
    observe: async (request, call) => ({ value: await lookUp(request, call).catch(rethrowAsLasting) }),
    apply: (request, send) =>
      withSendGuard(send, (guard) =>
        (send.writes && isChange(request) ? change(request, guard) : read(request, send)).catch(
          (error: unknown) => (guard.isHeldBack() ? answerToHoldBack() : answerToError(error, send.signal)),
        ),
      ),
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
  return concealingErrors(connector, settings, context);
}
