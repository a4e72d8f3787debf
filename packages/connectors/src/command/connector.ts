import { setMaxListeners } from 'node:events';
import { realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { InputError, messageOf, sameJson } from '@countersign/core';
import pLimit from 'p-limit';
import { failed } from '../answers.ts';
import type { Call, Connector, OpenContext } from '../connector.ts';
import { aliasesOf } from '../paths.ts';
import { parseSizeBytes } from '../size.ts';
import { joinArgument } from './arguments.ts';
import { answerOf, observedBy } from './ending.ts';
import { programFinder } from './program.ts';
import { bindFiles, namedFile, type CommandRequest } from './request.ts';
import { run, type Ending } from './run.ts';
import type { CommandCredential, CommandSettings, CommandStep } from './type.ts';

/** All that a program's environment holds besides what configuration gives it. */
const BASE_ENV = { PATH: '/usr/local/bin:/usr/bin:/bin', LANG: 'C.UTF-8' };

/** Each open request may observe, and each observation is a process. Writes are bounded by the executor. */
const MAX_OBSERVING_PROGRAMS = 32;

export function openCommand(
  settings: CommandSettings,
  { folder, timeoutMs }: OpenContext,
): Connector<CommandStep, CommandRequest, CommandCredential> {
  const env = { ...BASE_ENV, ...settings.env };
  const maxOutputBytes = parseSizeBytes(settings.max_output);
  const findProgram = programFinder(settings.program, folder, env.PATH);
  const findCwd = () => realpath(resolve(folder, settings.cwd ?? '.'));
  const inTurn = pLimit(MAX_OBSERVING_PROGRAMS);
  const closing = new AbortController();
  // Every running program listens.
  setMaxListeners(0, closing.signal);

  async function isAsShown(
    { program, cwd, files = [] }: CommandRequest,
    signal: AbortSignal,
  ): Promise<boolean> {
    const paths = files.map((file) => file.path);
    try {
      const now = [await findProgram(signal), await findCwd(), await bindFiles(cwd, paths, signal)];
      return sameJson(now, [program, cwd, files]);
    } catch (error) {
      if (error instanceof InputError) return false;
      throw error;
    }
  }

  const start = (request: CommandRequest, { credential, signal }: Call<CommandCredential>): Promise<Ending> =>
    run(
      request,
      { ...BASE_ENV, ...request.env, ...credential?.env },
      { signals: [signal, closing.signal], timeoutMs, maxOutputBytes },
    );

  return {
    async prepare({ args, stdin, files: fileTemplates = [], ...reading }, { render, signal }) {
      const cwd = await findCwd();
      const paths = fileTemplates.map((template) => namedFile(render.parts(template)));
      const files = await bindFiles(cwd, paths, signal);
      const request = {
        program: await findProgram(signal),
        args: args.map((template) => joinArgument(render.parts(template))),
        cwd,
        ...(settings.env && { env: settings.env }),
        ...(stdin !== undefined && { stdin: render.text(stdin) }),
        ...(files.length > 0 && { files }),
        ...reading,
      };
      return { request, aliases: aliasesOf(files) };
    },
    observe: async (request, call) => ({ value: observedBy(request, await inTurn(start, request, call)) }),
    async apply(request, send) {
      let ending;
      try {
        if (!(await isAsShown(request, send.signal))) {
          return {
            outcome: 'stale',
            message: 'The program or one of its files changed after it was checked.',
          };
        }
        ending = await start(request, send);
      } catch (error) {
        return {
          ...failed('target_unreachable', 'The program could not be started.'),
          detail: messageOf(error),
        };
      }
      return answerOf(request, ending, send.writes);
    },
    close() {
      closing.abort();
      return Promise.resolve();
    },
  };
}
