import { isDeepStrictEqual } from 'node:util';
import { InputError } from '@countersign/core';
import {
  applyEdits,
  findNodeAtLocation,
  getNodeValue,
  modify,
  parseTree,
  printParseErrorCode,
  visit,
} from 'jsonc-parser';
import type { JSONPath, Node, ParseError } from 'jsonc-parser';
import { isFields } from '../fields.ts';
import { isOurCommand } from './entries.ts';

const BYTE_ORDER_MARK = '\uFEFF';

export interface Merged {
  readonly text: string;
  readonly settings: Readonly<Record<string, unknown>>;
  /** It has comments or trailing commas, which some agents take for a broken file. */
  readonly isLoose: boolean;
}

function treeOf(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [first] = errors;
  if (first) {
    const line = text.slice(0, first.offset).split('\n').length;
    throw new InputError(`It is not valid JSON at line ${line} (${printParseErrorCode(first.error)}).`);
  }
  if (tree?.type !== 'object') throw new InputError('It does not hold a JSON object.');
  return tree;
}

/** An agent would read the last of two equal keys, and we would change the first. */
function refuseRepeatedKeys(object: Node | undefined, names: readonly string[]): void {
  const keys =
    object?.type === 'object'
      ? (object.children ?? []).map(({ children }): unknown => children?.[0]?.value)
      : [];
  const repeated = names.find((name) => keys.indexOf(name) !== keys.lastIndexOf(name));
  if (repeated) throw new InputError(`It has the key "${repeated}" twice.`);
}

/** Where our hooks are in one event's list, last first. A group that also holds the user's hooks stays. */
function pathsOfOurs(list: readonly unknown[]): JSONPath[] {
  const isOurs = (hook: unknown) => isFields(hook) && isOurCommand(hook.command);
  return list
    .flatMap((entry, index): JSONPath[] => {
      const hooks: unknown[] = isFields(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
      if (hooks.length > 0 && hooks.every(isOurs)) return [[index]];
      return hooks.flatMap((hook, place) => (isOurs(hook) ? [[index, 'hooks', place]] : []));
    })
    .reverse();
}

/** The commands of ours that a settings file's text holds. */
export function ourCommandsIn(saved: string): string[] {
  const values: unknown[] = [];
  visit(saved, { onLiteralValue: (value) => void values.push(value) });
  return values.filter(isOurCommand) as string[];
}

function isStrictJson(text: string): boolean {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

/** Puts our entries in a settings file's text, and keeps its comments, order, indentation and line endings. */
export function mergeHooks(
  saved: string,
  entries: readonly [string, object][],
  defaults: object = {},
): Merged {
  // Not every agent reads a file that begins with the mark.
  let text = saved.startsWith(BYTE_ORDER_MARK) ? saved.slice(1) : saved;
  const eol = text.includes('\r\n') ? '\r\n' : '\n';
  if (!parseTree(text)) text = `${text.trim() && `${text.trimEnd()}${eol}`}{}${eol}`;
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { eol, insertSpaces: !indent.includes('\t'), tabSize: indent.length };
  const valueAt = (...path: JSONPath): unknown => {
    const node = findNodeAtLocation(treeOf(text), path);
    return node && JSON.parse(JSON.stringify(getNodeValue(node)));
  };
  const set = (path: JSONPath, value: unknown) => {
    text = applyEdits(text, modify(text, path, value, { formattingOptions }));
  };

  refuseRepeatedKeys(treeOf(text), ['hooks']);
  refuseRepeatedKeys(
    findNodeAtLocation(treeOf(text), ['hooks']),
    entries.map(([event]) => event),
  );
  for (const [key, value] of Object.entries(defaults)) if (valueAt(key) === undefined) set([key], value);
  if (valueAt('hooks') == null) set(['hooks'], {});
  if (!isFields(valueAt('hooks'))) throw new InputError('Its "hooks" is not an object.');
  for (const [event, entry] of entries) {
    if (valueAt('hooks', event) == null) set(['hooks', event], []);
    const list = valueAt('hooks', event);
    if (!Array.isArray(list)) throw new InputError(`Its "hooks.${event}" is not a list.`);
    const ours = pathsOfOurs(list);
    const kept = ours.findLast((path) => path.length === 1);
    if (!kept) set(['hooks', event, -1], entry);
    else if (!isDeepStrictEqual(valueAt('hooks', event, ...kept), entry))
      set(['hooks', event, ...kept], entry);
    for (const path of ours) if (path !== kept) set(['hooks', event, ...path], undefined);
  }
  return { text, settings: valueAt() as Merged['settings'], isLoose: !isStrictJson(text) };
}
