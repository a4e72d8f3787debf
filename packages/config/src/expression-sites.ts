import { isJsonArray, isJsonObject, type Json } from '@countersign/core';
import { expressionsIn, type Expression } from '@countersign/expressions';
import type { Path } from './faults.ts';
import { MOMENT_VARIABLES } from './moment-variables.ts';
import { connectorPartOf, type ActionDefinition } from './schema/action.ts';
import { stepsOf } from './steps.ts';
import { expressionOf } from './variables.ts';

/** A place in the file that holds an expression or a template, with what can be seen from it. */
export interface Site {
  readonly path: Path;
  readonly source: string;
  readonly isTemplate: boolean;
  readonly variables: readonly string[];
  /** Which observations have been made by then. All of them, if missing. */
  readonly observations?: readonly string[];
  /** Nobody approves what it gives, so it may read a field in `recheck`. */
  readonly seesMoves?: boolean;
}

export const expressionsAt = ({ source, isTemplate }: Site): Expression[] =>
  isTemplate ? expressionsIn(source) : [expressionOf(source)];

const BEFORE_TARGET = ['args', 'context', 'agent', 'action'];
const COMMON_VARIABLES = [...BEFORE_TARGET, 'target', 'targets', 'observed'];
export const RESERVED_VARIABLES = [...COMMON_VARIABLES, 'key', 'item', 'result', 'after'];

/** `status` and `headers` are not reserved: a `let` of either name comes first. */
const REPLY_VARIABLES = ['result', 'status', 'headers'];

type Visible = Pick<Site, 'variables' | 'observations' | 'seesMoves'>;

const visibleWith = (...more: string[]): Visible => ({ variables: [...COMMON_VARIABLES, ...more] });

const withMoves = (visible: Visible): Visible => ({ seesMoves: true, ...visible });

/** What checks and rules see. A `let` is held to each place that uses it. */
export const WHEN_JUDGING = withMoves(visibleWith(...MOMENT_VARIABLES));

export function expressionAt(path: Path, source: Json | undefined, visible = visibleWith()): Site[] {
  return typeof source === 'string' ? [{ path, source, isTemplate: false, ...visible }] : [];
}

export function templatesAt(path: Path, value: Json | undefined, visible = visibleWith()): Site[] {
  if (typeof value === 'string') return [{ path, source: value, isTemplate: true, ...visible }];
  if (isJsonArray(value)) return value.flatMap((item, index) => templatesAt([...path, index], item, visible));
  if (!isJsonObject(value)) return [];
  return Object.entries(value).flatMap(([key, item]) => templatesAt([...path, key], item, visible));
}

export const letSitesOf = (name: string, value: Json): Site[] =>
  (typeof value === 'string' ? expressionAt : templatesAt)(['let', name], value, WHEN_JUDGING);

export function sitesOf(action: ActionDefinition): Site[] {
  const steps = stepsOf(action).flatMap(({ path, place, step, observations }) => {
    const own =
      place === 'observe'
        ? 'each' in step
          ? ['item']
          : []
        : place === 'apply'
          ? ['key']
          : ['key', 'answer'];
    const visible = (...more: string[]) => ({ ...visibleWith(...more), observations });
    return [
      ...templatesAt(path, connectorPartOf(step, place), visible(...own)),
      ...(['done_when', 'failed_when', 'found_when'] as const).flatMap((key) =>
        expressionAt([...path, key], step[key], withMoves(visible(...own, ...REPLY_VARIABLES))),
      ),
      ...(place === 'apply'
        ? []
        : [
            ...expressionAt([...path, 'when'], step.when, visible()),
            ...expressionAt([...path, 'each'], step.each, visible()),
            ...expressionAt([...path, 'absent_when'], step.absent_when, visible(...own, ...REPLY_VARIABLES)),
          ]),
    ];
  });
  return [
    ...templatesAt(['target'], action.target, { variables: BEFORE_TARGET }),
    ...templatesAt(['key'], action.key, { variables: [...BEFORE_TARGET, 'target', 'targets'] }),
    ...Object.entries(action.let).flatMap(([name, value]) => letSitesOf(name, value)),
    ...steps,
    ...action.checks.flatMap((check, index) => [
      ...expressionAt(['checks', index, 'require'], check.require, WHEN_JUDGING),
      ...templatesAt(['checks', index, 'message'], check.message, WHEN_JUDGING),
    ]),
    ...templatesAt(['version'], action.version, withMoves(visibleWith())),
    ...templatesAt(['summary'], action.summary),
    ...templatesAt(['diff'], action.diff),
    ...templatesAt(['recovery', 'instructions'], action.recovery?.instructions),
    ...templatesAt(['result'], action.result, withMoves(visibleWith('key', ...REPLY_VARIABLES))),
    ...templatesAt(['reference'], action.reference, withMoves(visibleWith('key', ...REPLY_VARIABLES))),
    ...expressionAt(['verify'], action.verify, withMoves(visibleWith('after', ...REPLY_VARIABLES))),
    ...expressionAt(['undo', 'when'], action.undo?.when),
    ...templatesAt(['undo', 'args'], action.undo?.args, visibleWith(...REPLY_VARIABLES)),
  ];
}
