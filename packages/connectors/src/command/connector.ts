import { setMaxListeners } from 'node:events';
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, sameJson } from '@countersign/core';
import type { Answer, Call, Connector, OpenContext, Send } from '../connector.ts';
import { CONCURRENT_CALLS, sharingReads } from '../limits.ts';
import { aliasesOf } from '../paths.ts';
import { takeRoom, weightOfBytes } from '../reply-room.ts';
import { answerToHoldBack, withSendGuard, type SendGuard } from '../send-guard.ts';
import { parseSizeBytes } from '../size.ts';
import {
  concealedPath,
  concealingErrors,
  createFiller,
  readsEnvironment,
  writtenSettings,
} from '../written.ts';
import { joinArgument } from './arguments.ts';
import { answerOf, answerToFailedStart, observationOf } from './exit.ts';
import { programFinder, type Program } from './program.ts';
import { bindFiles, namedFile, type CommandRequest } from './request.ts';
import { run, type Launch, type ProgramExit } from './run.ts';
import type { CommandCredential, CommandSettings, CommandStep } from './schema.ts';

/** All that a program's environment holds besides what configuration gives it. */
const BASE_ENV = { PATH: '/usr/local/bin:/usr/bin:/bin', LANG: 'C.UTF-8' };

const CHANGED = 'The program or one of its files changed after it was checked.';

type Location = Pick<Launch, 'program' | 'cwd'>;

export function openCommand(
  settings: CommandSettings,
  context: OpenContext,
): Connector<CommandStep, CommandRequest, CommandCredential> {
  const { folder, timeoutMs } = context;
  const written = writtenSettings(settings, context);
  const fill = createFiller(settings, context);
  const env = { ...BASE_ENV, ...settings.env };
  const maxOutputBytes = parseSizeBytes(settings.max_output);
  const findProgram = programFinder(settings.program, folder, env.PATH);
  const configuredCwd = resolve(folder, settings.cwd ?? '.');
  const isProgramConcealed =
    readsEnvironment(written.program) ||
    (!settings.program.includes('/') && readsEnvironment(written.env?.PATH));
  // Each open request may observe, and each observation is a process. The executor bounds its own programs.
  const inTurn = sharingReads(CONCURRENT_CALLS.command);
  const closing = new AbortController();
  // Every running program listens.
  setMaxListeners(0, closing.signal);

  const locate = async (signal: AbortSignal): Promise<Location> => ({
    cwd: await realpath(configuredCwd),
    program: await findProgram(signal),
  });

  const concealedProgram = ({ path, real_path, sha256 }: Program): Program => ({
    path: written.program,
    real_path: concealedPath(written.program, path, real_path),
    sha256,
  });

  const shown = ({ program, cwd }: Location): Location => ({
    program: isProgramConcealed ? concealedProgram(program) : program,
    cwd: readsEnvironment(written.cwd) ? concealedPath(written.cwd, configuredCwd, cwd) : cwd,
  });

  /** Finds the program again. Undefined if it or one of its files differs from what the request shows. */
  async function locateAsShown(
    { program, cwd, files = [] }: CommandRequest,
    signal: AbortSignal,
  ): Promise<Location | undefined> {
    const paths = files.map((file) => file.path);
    try {
      const location = await locate(signal);
      const now = [shown(location), await bindFiles(location.cwd, paths, signal)];
      return sameJson(now, [{ program, cwd }, files]) ? location : undefined;
    } catch (error) {
      if (error instanceof InputError) return undefined;
      throw error;
    }
  }

  const start = (
    { program, cwd }: Location,
    { args, stdin, env: shownEnv = {} }: CommandRequest,
    { credential, signal, room }: Call<CommandCredential>,
    writes = false,
  ): Promise<ProgramExit> =>
    run(
      { program, args, cwd, stdin, env: { ...BASE_ENV, ...fill(shownEnv), ...credential?.env } },
      { signals: [signal, closing.signal], timeoutMs, maxOutputBytes, room: writes ? undefined : room },
    );

  const takeRoomFor = ({ stdout, maxValues }: ProgramExit, call: Call<CommandCredential>) =>
    takeRoom(call, weightOfBytes(stdout, maxValues));

  async function apply(
    request: CommandRequest,
    send: Send<CommandCredential>,
    { signal, beginSending, isHeldBack }: SendGuard,
  ): Promise<Answer> {
    let exit;
    try {
      const location = await locateAsShown(request, signal);
      if (location === undefined) return { outcome: 'stale', message: CHANGED };
      beginSending();
      exit = await start(location, request, send, send.writes);
    } catch (error) {
      return isHeldBack()
        ? answerToHoldBack()
        : answerToFailedStart(error, signal.aborted || closing.signal.aborted);
    }
    await takeRoomFor(exit, send);
    return answerOf(request, exit, send.writes);
  }

  const connector: Connector<CommandStep, CommandRequest, CommandCredential> = {
    async prepare({ args, stdin, files: fileTemplates = [], ...reading }, { render, signal }) {
      const paths = fileTemplates.map((template) => namedFile(render.parts(template)));
      const location = await locate(signal);
      const files = await bindFiles(location.cwd, paths, signal);
      const { program, cwd } = shown(location);
      const request = {
        program,
        args: args.map((template) => joinArgument(render.parts(template))),
        cwd,
        ...(written.env && { env: written.env }),
        ...(stdin !== undefined && { stdin: render.text(stdin) }),
        ...(files.length > 0 && { files }),
        ...reading,
      };
      return { request, aliases: aliasesOf(files) };
    },
    observe: (request, call) =>
      inTurn(call, async () => {
        const exit = await start(await locate(call.signal), request, call);
        await takeRoomFor(exit, call);
        return observationOf(request, exit);
      }),
    apply: (request, send) => withSendGuard(send, (guard) => apply(request, send, guard)),
    close() {
      closing.abort();
      return Promise.resolve();
    },
  };
  return concealingErrors(connector, settings, context);
}
