import type { Json } from '@countersign/core';
import { errorInside, inDoubt } from './answers.ts';
import type { Answer, Observation } from './connector.ts';
import { findPartialLists } from './http/partial.ts';

/** For a target that reported success. `data` is the part of `result` in which it may report an error all the same. */
export function answerToSuccess(result: Json, writes: boolean, data: Json = result): Answer {
  const error = errorInside(data);
  if (error === undefined) return { outcome: 'done', result };
  return { result, ...inDoubt(writes, `The target reported success, but in its reply ${error}.`) };
}

export function doubtAbout(data: Json): string | undefined {
  const error = errorInside(data);
  return error && `In the target's reply ${error}.`;
}

export function observationOfSuccess(value: Json, { one_page }: { one_page?: boolean }): Observation {
  const partial = one_page ? [] : findPartialLists(value);
  return { value, doubt: doubtAbout(value), ...(partial.length > 0 && { partial }) };
}
