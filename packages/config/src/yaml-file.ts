import { readFile } from 'node:fs/promises';
import {
  codePointOf,
  decodeUtf8,
  HIDDEN_CHARACTER,
  InputError,
  isExactNumber,
  isJsonObject,
  messageOf,
} from '@countersign/core';
import type { Ok } from '@countersign/core';
import { isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import type { Document } from 'yaml';
import type { z } from 'zod';
import { parseShape, type Fault, type Path } from './faults.ts';

export const MAX_FILE_BYTES = 8 * 1024 * 1024;
/** Aliases within aliases multiply. */
const MAX_ALIAS_COUNT = 10_000;
const MAX_REPORTED_FAULTS = 20;

interface YamlFile {
  /** Throws, naming the file and line of each fault, unless the content fits. */
  parse<Output>(schema: z.ZodType<Output>): Output;
  /** `file:line:column: path: message` */
  describe(fault: Fault): string;
  refuseIf(faults: readonly Fault[]): void;
}

/** The place of the deepest part of the path that exists: its key, where it has one. */
function offsetOf(document: Document, path: Path): number {
  let node: unknown = document.contents;
  let offset = 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => String(key) === String(step)) : undefined;
    node = isSeq(node) ? node.items[Number(step)] : pair?.value;
    const marked = pair?.key ?? node;
    if (!isNode(marked)) break;
    offset = marked.range?.[0] ?? offset;
  }
  return offset;
}

/** Finds what YAML reads without complaint but not as the writer meant it. */
function findMisreadings(document: Document): [offset: number, message: string][] {
  const found: [number, string][] = [];
  visit(document, {
    Pair(_, { key }) {
      if (isNode(key) && !isScalar(key)) {
        found.push([key.range?.[0] ?? 0, 'a value that starts with {{ must be in quotes.']);
      } else if (isScalar(key) && key.value === '__proto__') {
        found.push([key.range?.[0] ?? 0, '__proto__ cannot be a key. Choose another name.']);
      }
    },
    Scalar(_, { value, source = '', range }) {
      if (typeof value === 'number' && (/^[-+]?0\d/.test(source) || !isExactNumber(source))) {
        found.push([range?.[0] ?? 0, `${source} would not be kept exactly as a number. Put it in quotes.`]);
      }
    },
  });
  return found;
}

/** Top-level keys that start with `x-` are a place for anchors, and mean nothing themselves. */
const withoutAnchorSections = (content: unknown) =>
  isJsonObject(content)
    ? Object.fromEntries(Object.entries(content).filter(([key]) => !key.startsWith('x-')))
    : content;

/** YAML's own message is a riddle when the cause is a pasted space that only looks like one. */
function hintAt(text: string, offset: number): string {
  const [line = ''] = text.slice(text.lastIndexOf('\n', offset - 1) + 1).split('\n', 1);
  const [hidden] = line.match(HIDDEN_CHARACTER) ?? [];
  return hidden
    ? `. This line holds the invisible character ${codePointOf(hidden)}; type a plain space instead.`
    : '';
}

async function readText(file: string): Promise<string> {
  try {
    const bytes = await readFile(file);
    if (bytes.length > MAX_FILE_BYTES) throw new Error('it is larger than 8 MiB');
    return decodeUtf8(bytes);
  } catch (cause) {
    throw new InputError(`Cannot read ${file} as UTF-8 text: ${messageOf(cause)}`, { cause });
  }
}

export async function readYamlFile(file: string): Promise<YamlFile> {
  const lineCounter = new LineCounter();
  const text = (await readText(file)).replace(/\r\n?/g, '\n');
  const document = parseDocument(text, { lineCounter, merge: true, prettyErrors: false, logLevel: 'error' });

  const at = (offset: number, message: string) => {
    const { line, col } = lineCounter.linePos(offset);
    return `${file}:${line}:${col}: ${message}`;
  };
  const refuseLines = (lines: string[]) => {
    const more =
      lines.length > MAX_REPORTED_FAULTS ? [`…and ${lines.length - MAX_REPORTED_FAULTS} more.`] : [];
    if (lines.length > 0) throw new InputError([...lines.slice(0, MAX_REPORTED_FAULTS), ...more].join('\n'));
  };
  const describe = ({ path, message }: Fault) =>
    at(offsetOf(document, path), path.length > 0 ? `${path.join('.')}: ${message}` : `the file ${message}`);
  const refuseIf = (faults: readonly Fault[]) => refuseLines([...new Set(faults.map(describe))]);

  // One slip in YAML sets off many errors, of which only the first points at it.
  refuseLines(
    [...document.errors, ...document.warnings]
      .slice(0, 1)
      .map(({ pos, message }) => at(pos[0], message + hintAt(text, pos[0]))),
  );
  refuseLines(findMisreadings(document).map(([offset, message]) => at(offset, message)));
  let content: unknown;
  try {
    // The round trip refuses an alias that contains itself, and unshares those that do not.
    content = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: MAX_ALIAS_COUNT })));
  } catch (cause) {
    throw new InputError(`${file}: its aliases cannot be expanded, so spell some out: ${messageOf(cause)}`, {
      cause,
    });
  }

  return {
    describe,
    refuseIf,
    parse<Output>(schema: z.ZodType<Output>) {
      const parsed = parseShape(schema, withoutAnchorSections(content));
      if (!parsed.ok) refuseIf(parsed.reason);
      return (parsed as Ok<Output>).value;
    },
  };
}
