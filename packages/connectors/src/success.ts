import type { Json } from '@countersign/core';
import { errorInside, unknownIfWrite } from './answers.ts';
import type { Answer, Observation } from './connector.ts';
import { findPartialLists } from './http/partial.ts';

/** The answer when the target reported success. `data` is the part of `result` that may still hold an error. */
export function answerToSuccess(result: Json, writes: boolean, data: Json = result): Answer {
  const error = errorInside(data);
  if (error === undefined) return { outcome: 'done', result };
  return { result, ...unknownIfWrite(writes, `The target reported success, but in its reply ${error}.`) };
}

export function describeErrorInside(data: Json): string | undefined {
  const error = errorInside(data);
  return error && `In the target's reply ${error}.`;
}

export function observationOfSuccess(value: Json, { one_page }: { one_page?: boolean }): Observation {
  const partial = one_page ? [] : findPartialLists(value);
  return { value, problem: describeErrorInside(value), ...(partial.length > 0 && { partial }) };
}
