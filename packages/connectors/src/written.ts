import { isJsonArray, isJsonObject, mapStrings, sha256, type Json } from '@countersign/core';
import type { Connector, OpenContext } from './connector.ts';

const VARIABLE = /\$\{[A-Za-z_]\w*\}/g;
/** Replacing anything shorter would mangle ordinary words. */
const MIN_CONCEALED_LENGTH = 4;

export const readsEnvironment = (text: string | undefined): text is string =>
  text !== undefined && text.search(VARIABLE) >= 0;

/** The settings with `${NAME}` left in, which have the shape of those that were filled in. */
export const writtenSettings = <Settings>(_filled: Settings, { written }: OpenContext): Settings =>
  written as Settings;

/** Each string of the settings that reads the environment, with what it became. */
function fillingsOf(written: unknown, filled: unknown): [written: string, filled: string][] {
  if (typeof written === 'string') return readsEnvironment(written) ? [[written, String(filled)]] : [];
  if (!isJsonObject(written) && !isJsonArray(written)) return [];
  return Object.entries(written).flatMap(([key, item]) =>
    fillingsOf(item, (filled as Record<string, unknown>)[key]),
  );
}

type Fill = <Value extends Json>(shown: Value) => Value;

/**
 * Returns a function that fills in `${NAME}` in the settings that a request shows. Never pass it an agent's
 * arguments, or the agent could read the environment.
 */
export function createFiller(filled: unknown, { written }: OpenContext): Fill {
  const fillings = new Map(fillingsOf(written, filled));
  return (shown) =>
    mapStrings(shown, (text) => {
      if (!readsEnvironment(text)) return text;
      const value = fillings.get(text);
      if (value === undefined) throw new Error('The connection no longer has the settings that were shown.');
      return value;
    }) as typeof shown;
}

/**
 * How a request shows a path that came from the environment. If the path is a link, a hash stands for where it
 * leads, so that the digest covers that.
 */
export const concealedPath = (written: string, path: string, real: string): string =>
  path === real ? written : `${written} (a link, ${sha256(real).slice(0, 16)})`;

function valuesIn([written, filled]: [string, string]): [name: string, value: string][] {
  const literals = written.split(VARIABLE).map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  const [, ...values] = new RegExp(`^${literals.join('(.+)')}$`, 's').exec(filled) ?? [];
  return [...written.matchAll(VARIABLE)].map(([name], index) => [name, values[index] ?? '']);
}

/**
 * System errors quote paths and addresses, and errors are recorded. This replaces values from the environment in
 * them with `${NAME}`.
 */
export function concealingErrors<Step, Request, Credential>(
  connector: Connector<Step, Request, Credential>,
  filled: unknown,
  { written }: OpenContext,
): Connector<Step, Request, Credential> {
  const values = fillingsOf(written, filled)
    .flatMap(valuesIn)
    .filter(([, value]) => value.length >= MIN_CONCEALED_LENGTH)
    .sort(([, left], [, right]) => right.length - left.length);
  if (values.length === 0) return connector;
  const conceal = (text: string) =>
    values.reduce((rest, [name, value]) => rest.split(value).join(name), text);
  async function concealing<Value>(work: () => Value | Promise<Value>): Promise<Value> {
    try {
      return await work();
    } catch (error) {
      // The class is kept, since it decides who reads the message.
      if (error instanceof Error) Object.defineProperty(error, 'message', { value: conceal(error.message) });
      throw error;
    }
  }
  return {
    ...connector,
    prepare: (step, context) => concealing(() => connector.prepare(step, context)),
    observe: (request, call) => concealing(() => connector.observe(request, call)),
    async apply(request, send) {
      const answer = await concealing(() => connector.apply(request, send));
      return answer.detail === undefined ? answer : { ...answer, detail: conceal(answer.detail) };
    },
  };
}
