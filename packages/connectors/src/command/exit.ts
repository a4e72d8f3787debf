import { isUtf8 } from 'node:buffer';
import { messageOf, parseReplyJson, TooManyValuesError, type Json } from '@countersign/core';
import { codeOf, failed, unknownIfWrite, LastingError, notSent } from '../answers.ts';
import type { Answer, Observation } from '../connector.ts';
import { findLongNumbers } from '../http/numbers.ts';
import { findPartialLists } from '../http/partial.ts';
import { lastLines } from '../processes.ts';
import { withoutAddresses } from '../reasons.ts';
import { answerToSuccess, describeErrorInside, observationOfSuccess } from '../success.ts';
import type { CommandRequest } from './request.ts';
import type { ProgramExit } from './run.ts';

const exitedWith = ({ exitCode }: ProgramExit, codes: readonly number[] = []): boolean =>
  exitCode !== null && codes.includes(exitCode);

function describe({ exitCode, cutShort }: ProgramExit): string {
  if (cutShort !== undefined) return `The program ${cutShort}.`;
  return exitCode === null ? 'The program was killed.' : `The program exited with ${exitCode}.`;
}

/** Whether the program ended by itself, with a code that the step takes for its answer. */
function isResult(request: CommandRequest, exit: ProgramExit): boolean {
  const { result_exit_codes: codes, absent_exit_codes, no_effect_exit_codes } = request;
  if (exit.exitCode === 0) return true;
  if (exit.exitCode === null || exit.cutShort !== undefined) return false;
  if (exitedWith(exit, absent_exit_codes) || exitedWith(exit, no_effect_exit_codes)) return false;
  return codes === 'any' || exitedWith(exit, codes);
}

/** What a program that succeeded printed. It throws unless that is whole and exact. */
function outputOf(request: CommandRequest, exit: ProgramExit): Json {
  if (exit.cutShort !== undefined) throw new Error(describe(exit));
  if (!isUtf8(exit.stdout)) throw new LastingError("The program's output is not UTF-8 text.");
  const stdout = exit.stdout.toString();
  try {
    return request.output === 'json' ? parseReplyJson(stdout, exit.maxValues) : { stdout };
  } catch (cause) {
    throw new LastingError(messageOf(cause), { cause });
  }
}

/**
 * The exit code with both outputs. A log may hold any bytes, and a program that fails often prints no JSON. Neither
 * takes its result away, unless that must be `exact`.
 */
function reportOf(request: CommandRequest, exit: ProgramExit, { exact }: { exact: boolean }) {
  if (exit.cutShort !== undefined) throw new Error(describe(exit));
  if (exact && !(isUtf8(exit.stdout) && isUtf8(exit.stderr)))
    throw new LastingError("The program's output is not UTF-8 text.");
  const report = { exit_code: exit.exitCode, stdout: exit.stdout.toString(), stderr: exit.stderr.toString() };
  if (request.output !== 'json') return { report, data: null };
  try {
    const data = outputOf(request, exit);
    return { report: { ...report, stdout: data }, data };
  } catch (error) {
    if (exit.exitCode === 0) throw error;
    return { report, data: null };
  }
}

function observationOfReport(request: CommandRequest, exit: ProgramExit): Observation {
  const { report, data } = reportOf(request, exit, { exact: true });
  return {
    value: report,
    problem: exit.exitCode === 0 ? describeErrorInside(data) : undefined,
    partial: request.one_page ? [] : findPartialLists(data, 'stdout'),
    longNumbers: data === null ? [] : findLongNumbers(exit.stdout.toString(), data),
  };
}

export function observationOf(request: CommandRequest, exit: ProgramExit): Observation {
  if (exitedWith(exit, request.absent_exit_codes)) return { value: null };
  if (!isResult(request, exit))
    throw new Error(`${describe(exit)} ${lastLines(exit.stderr.toString())}`.trim());
  if (request.result_exit_codes !== undefined) return observationOfReport(request, exit);
  const value = outputOf(request, exit);
  if (value === null)
    throw new LastingError('The program printed null. Say "absent" by one of absent_exit_codes.');
  const longNumbers = request.output === 'json' ? findLongNumbers(exit.stdout.toString(), value) : [];
  const isFound = request.absent_exit_codes !== undefined || exit.stdout.toString().trim() !== '';
  return {
    longNumbers,
    searched: request.output === 'json' ? value : isFound,
    ...observationOfSuccess(value, request),
  };
}

export function answerOf(request: CommandRequest, exit: ProgramExit, writes: boolean): Answer {
  if (isResult(request, exit)) {
    try {
      if (request.result_exit_codes === undefined) return answerToSuccess(outputOf(request, exit), writes);
      const { report, data } = reportOf(request, exit, { exact: false });
      return answerToSuccess(report, writes, exit.exitCode === 0 ? data : null);
    } catch (error) {
      const message = 'The program succeeded, but its output could not be read whole and exactly.';
      const detail = messageOf(error);
      if (!writes) return { ...failed('target_error', message), detail };
      // What was not read may have held a refusal.
      if ((error as Error).cause instanceof TooManyValuesError)
        return { outcome: 'unknown', message, detail };
      return { outcome: 'done', result: null, warnings: [message], detail };
    }
  }
  if (!writes && exitedWith(exit, request.absent_exit_codes))
    return failed('not_found', 'Nothing was found.');
  const stderr = lastLines(exit.stderr.toString());
  const exit_code = exit.exitCode;
  if (exit_code === null) return { ...unknownIfWrite(writes, describe(exit)), detail: stderr };
  const stdout = lastLines(exit.stdout.toString());
  if (exitedWith(exit, request.no_effect_exit_codes)) {
    return { ...failed('target_refused', describe(exit)), result: { exit_code, stdout, stderr } };
  }
  const result = { exit_code, stdout: withoutAddresses(stdout), stderr: withoutAddresses(stderr) };
  return { ...unknownIfWrite(writes, describe(exit), 'target_refused'), result, detail: stderr };
}

/** The machine is short of processes, files or memory, or the program is being replaced. */
const TRANSIENT_ERRORS = new Set(['EAGAIN', 'EMFILE', 'ENFILE', 'ENOMEM', 'ETXTBSY']);

export function answerToFailedStart(error: unknown, isOutOfTime: boolean): Answer {
  const message = 'The program could not be started.';
  const isTransient = isOutOfTime || TRANSIENT_ERRORS.has(codeOf(error) ?? '');
  return {
    ...(isTransient ? notSent(message) : failed('target_unreachable', message)),
    detail: messageOf(error),
  };
}
