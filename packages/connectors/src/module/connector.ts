import { resolve } from 'node:path';
import {
  isJsonObject,
  messageOf,
  TooManyValuesError,
  weightOf,
  type Json,
  type JsonObject,
} from '@countersign/core';
import { untilAborted } from '@countersign/process';
import { failed, unknownIfWrite, LastingError, notSent } from '../answers.ts';
import type { Answer, Call, Connector, OpenContext, Send } from '../connector.ts';
import { awaitRoom, type ReplyRoom } from '../reply-room.ts';
import { answerToHoldBack } from '../send-guard.ts';
import { guaranteesOf } from '../steps.ts';
import { answerToSuccess, observationOfSuccess } from '../success.ts';
import { concealingErrors, createFiller, writtenSettings } from '../written.ts';
import { run } from './code.ts';
import type { ApplyContext, ObserveContext } from './interface.ts';
import { copyPlainJson } from './plain-json.ts';
import type { ModuleCredential, ModuleRequest, ModuleSettings, ModuleStep } from './schema.ts';

type Group = 'observe' | 'apply';
type UserFunction = (input: unknown, context: ObserveContext) => unknown;

/** Only `refuse`, `defer` and `stale` throw this, so no error from a target can be mistaken for a refusal. */
class NoEffectError extends Error {
  constructor(readonly answer: Answer & { message: string }) {
    super(answer.message);
  }
}

function rethrowRefusalAsLasting(error: unknown): never {
  const isRefused = error instanceof NoEffectError && error.answer.outcome === 'failed';
  throw isRefused ? new LastingError(error.message, { cause: error }) : error;
}

function observeContext(options: JsonObject, { credential, signal }: Call<ModuleCredential>): ObserveContext {
  return {
    credential: { ...credential },
    options: structuredClone(options),
    signal,
    refuse(code: unknown, message: unknown) {
      const valid = typeof code === 'string' && /^[a-z][a-z\d_]{0,63}$/.test(code);
      const text = typeof message === 'string' ? message : 'The module refused the request.';
      throw new NoEffectError(failed(valid ? code : 'target_refused', text));
    },
    defer(message: unknown, retryAfterMs: unknown) {
      const text = typeof message === 'string' ? message : 'The module put the request off.';
      const isDelay = typeof retryAfterMs === 'number' && Number.isFinite(retryAfterMs) && retryAfterMs >= 0;
      throw new NoEffectError(isDelay ? { ...notSent(text, 'rate_limited'), retryAfterMs } : notSent(text));
    },
  };
}

function applyContext(options: JsonObject, send: Send<ModuleCredential>): ApplyContext {
  return {
    ...observeContext(options, send),
    key: send.key,
    expected: isJsonObject(send.precondition) ? structuredClone(send.precondition.expected) : undefined,
    stale(message: unknown) {
      const text = typeof message === 'string' ? message : 'The target changed after it was checked.';
      throw new NoEffectError({ outcome: 'stale', message: text });
    },
  };
}

function answerToWrite(returned: unknown, room: ReplyRoom | undefined): Answer {
  try {
    const result = copyPlainJson(returned ?? null);
    room?.add(weightOf(result));
    return answerToSuccess(result, true);
  } catch (error) {
    // What was not read may have held a refusal.
    if (error instanceof TooManyValuesError)
      return {
        outcome: 'unknown',
        message: "The function's result is too large to read.",
        detail: error.message,
      };
    const warnings = ['The write was made, but its result is not plain JSON and was left out.'];
    return { outcome: 'done', result: null, warnings, detail: messageOf(error) };
  }
}

function answerToRead(result: Json): Answer {
  return result === null ? failed('not_found', 'Nothing was found.') : answerToSuccess(result, false);
}

export async function openModule(
  settings: ModuleSettings,
  opening: OpenContext,
): Promise<Connector<ModuleStep, ModuleRequest, ModuleCredential>> {
  const { folder, code } = opening;
  const { path, options } = writtenSettings(settings, opening);
  const fill = createFiller(settings, opening);
  const optionsOf = (request: ModuleRequest) => fill(request.options ?? {});
  if (code === undefined) throw new Error(`The code of ${path} was not read with the configuration.`);
  const exported = await run(code, resolve(folder, path));

  function find(group: Group, name: string): UserFunction {
    const functions = exported[group];
    const members: [string, unknown][] = isJsonObject(functions) ? Object.entries(functions) : [];
    const known = new Map(members.filter(([, member]) => typeof member === 'function'));
    const found = known.get(name) as UserFunction | undefined;
    if (found) return found.bind(functions);
    const fix =
      known.size > 0 ? `It has: ${[...known.keys()].join(', ')}` : `Add: export const ${group} = { ${name} }`;
    throw new LastingError(`The ${group} export of ${path} has no function "${name}". ${fix}.`);
  }

  const invoke = (group: Group, request: ModuleRequest, context: ObserveContext): Promise<unknown> =>
    untilAborted(context.signal, () => find(group, request.call)(structuredClone(request.input), context));

  // A function's result is on the heap before we see it, so room is asked for by what it returned last time.
  const lastWeights = new Map<string, number>();
  async function lookUp(request: ModuleRequest, call: Call<ModuleCredential>): Promise<Json> {
    await awaitRoom(call, lastWeights.get(request.call) ?? 0);
    const result = copyPlainJson(await invoke('observe', request, observeContext(optionsOf(request), call)));
    const weight = weightOf(result);
    lastWeights.set(request.call, weight);
    call.room?.add(weight);
    return result;
  }

  const connector: Connector<ModuleStep, ModuleRequest, ModuleCredential> = {
    prepare(step, context) {
      find(context.use === 'write' ? 'apply' : 'observe', step.call);
      const input = step.input === undefined ? {} : context.render.value(step.input);
      return {
        request: {
          module: path,
          call: step.call,
          input,
          ...(options && { options }),
          ...(step.one_page && { one_page: true }),
        },
        // Wrapped, so that "expected to be absent" is not taken for "no precondition".
        ...guaranteesOf(step, context, ({ value }) => ({ expected: value })),
      };
    },
    async observe(request, call) {
      return observationOfSuccess(await lookUp(request, call).catch(rethrowRefusalAsLasting), request);
    },
    async apply(request, send) {
      if (send.holdBack?.aborted) return answerToHoldBack();
      if (send.signal.aborted) return notSent('Time ran out before the module was called.');
      try {
        return send.writes
          ? answerToWrite(await invoke('apply', request, applyContext(optionsOf(request), send)), send.room)
          : answerToRead(await lookUp(request, send));
      } catch (error) {
        if (error instanceof NoEffectError) return error.answer;
        const message = `The module's function "${request.call}" failed or did not answer in time.`;
        return { ...unknownIfWrite(send.writes, message), detail: messageOf(error) };
      }
    },
    async close() {
      if (typeof exported.close === 'function') await (exported.close as () => unknown)();
    },
  };
  return concealingErrors(connector, settings, opening);
}
