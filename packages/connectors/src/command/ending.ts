import { isUtf8 } from 'node:buffer';
import { messageOf, parseReplyJson, type Json } from '@countersign/core';
import { codeOf, failed, inDoubt, LastingError, unsent } from '../answers.ts';
import type { Answer, Observation } from '../connector.ts';
import { findLongNumbers } from '../http/numbers.ts';
import { lastLines } from '../processes.ts';
import { withoutAddresses } from '../reasons.ts';
import { answerToSuccess, observationOfSuccess } from '../success.ts';
import type { CommandRequest } from './request.ts';
import type { Ending } from './run.ts';

const exitedWith = ({ exitCode }: Ending, codes: readonly number[] = []): boolean =>
  exitCode !== null && codes.includes(exitCode);

function describe({ exitCode, cutShort }: Ending): string {
  if (cutShort !== undefined) return `The program ${cutShort}.`;
  return exitCode === null ? 'The program was killed.' : `The program exited with ${exitCode}.`;
}

/** What a program that succeeded printed. It throws unless that is whole and exact. */
function outputOf(request: CommandRequest, ending: Ending): Json {
  if (ending.cutShort !== undefined) throw new Error(describe(ending));
  if (!isUtf8(ending.stdout)) throw new LastingError("The program's output is not UTF-8 text.");
  const stdout = ending.stdout.toString();
  try {
    return request.output === 'json' ? parseReplyJson(stdout) : { stdout };
  } catch (cause) {
    throw new LastingError(messageOf(cause), { cause });
  }
}

export function observedBy(request: CommandRequest, ending: Ending): Observation {
  if (exitedWith(ending, request.absent_exit_codes)) return { value: null };
  if (ending.exitCode !== 0)
    throw new Error(`${describe(ending)} ${lastLines(ending.stderr.toString())}`.trim());
  const value = outputOf(request, ending);
  if (value === null)
    throw new LastingError('The program printed null. Say "absent" by one of absent_exit_codes.');
  const longNumbers = request.output === 'json' ? findLongNumbers(ending.stdout.toString(), value) : [];
  const isFound = request.absent_exit_codes !== undefined || ending.stdout.toString().trim() !== '';
  return {
    longNumbers,
    searched: request.output === 'json' ? value : isFound,
    ...observationOfSuccess(value, request),
  };
}

export function answerOf(request: CommandRequest, ending: Ending, writes: boolean): Answer {
  if (ending.exitCode === 0) {
    try {
      return answerToSuccess(outputOf(request, ending), writes);
    } catch (error) {
      const message = 'The program succeeded, but its output could not be read whole and exactly.';
      const detail = messageOf(error);
      if (!writes) return { ...failed('target_error', message), detail };
      return { outcome: 'done', result: null, warnings: [message], detail };
    }
  }
  if (!writes && exitedWith(ending, request.absent_exit_codes))
    return failed('not_found', 'Nothing was found.');
  const stderr = lastLines(ending.stderr.toString());
  const exit_code = ending.exitCode;
  if (exit_code === null) return { ...inDoubt(writes, describe(ending)), detail: stderr };
  const stdout = lastLines(ending.stdout.toString());
  if (exitedWith(ending, request.no_effect_exit_codes)) {
    return { ...failed('target_refused', describe(ending)), result: { exit_code, stdout, stderr } };
  }
  const result = { exit_code, stdout: withoutAddresses(stdout), stderr: withoutAddresses(stderr) };
  return { ...inDoubt(writes, describe(ending), 'target_refused'), result, detail: stderr };
}

/** The machine is short of processes, files or memory, or the program is being replaced. */
const PASSING = new Set(['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM', 'ETXTBSY']);

export function answerToNoStart(error: unknown, isOutOfTime: boolean): Answer {
  const message = 'The program could not be started.';
  const mayPass = isOutOfTime || PASSING.has(codeOf(error) ?? '');
  return { ...(mayPass ? unsent(message) : failed('target_unreachable', message)), detail: messageOf(error) };
}
