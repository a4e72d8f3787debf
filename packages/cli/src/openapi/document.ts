import { readFile, realpath, stat } from 'node:fs/promises';
import { dirname, extname, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { $RefParser, JSONParserErrorGroup } from '@apidevtools/json-schema-ref-parser';
import { decodeUtf8, InputError, isJsonArray, isJsonObject, messageOf } from '@countersign/core';
import type { Json, JsonObject } from '@countersign/core';

const MAX_BYTES = 128 * 1024 * 1024;
const MAX_CHAIN = 32;
const EXTENSIONS = ['.json', '.yaml', '.yml'];

/** Why one operation cannot be drafted. */
export class Undraftable extends Error {
  override readonly name = 'Undraftable';
}

/** Undefined where the document is broken, which must not cost the rest its draft. */
export function unlessBroken<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Undraftable) return undefined;
    throw error;
  }
}

export interface ApiDocument {
  readonly root: JsonObject;
  /** What a `$ref` leads to. It is the same object each time. */
  readonly lookUp: (reference: string) => JsonObject;
}

// A document is a stranger's text, in which any member may be of any type.
export const objectOf = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});
export const listOf = (value: Json | undefined): readonly Json[] => (isJsonArray(value) ? value : []);
export const textOf = (value: Json | undefined): string | undefined =>
  typeof value === 'string' && value.trim() !== '' ? value : undefined;

/** The object itself, or the one that it refers to. Members beside a `$ref` come first. */
export function resolved(document: ApiDocument, value: Json | undefined): JsonObject {
  let object = objectOf(value);
  for (let length = 0; typeof object.$ref === 'string'; length++) {
    if (length === MAX_CHAIN) throw new Undraftable('A $ref leads back to itself.');
    const { $ref, ...beside } = object;
    object = { ...document.lookUp($ref), ...beside };
  }
  return object;
}

/** PowerShell saves what a command prints as UTF-16. */
const decode = (bytes: Buffer) =>
  bytes[0] === 0xff && bytes[1] === 0xfe
    ? new TextDecoder('utf-16le', { fatal: true }).decode(bytes)
    : decodeUtf8(bytes);

/** A document must not copy the user's other files into a draft, so only those beside it are read. */
async function pathBeside(url: string, folder: string): Promise<string> {
  if (!url.startsWith('file:')) throw new Error('importing fetches nothing from the network');
  const path = await realpath(fileURLToPath(url));
  if (!path.startsWith(folder.endsWith(sep) ? folder : folder + sep) || !EXTENSIONS.includes(extname(path)))
    throw new Error("only JSON and YAML files in the document's folder, or below it, are read");
  if (!(await stat(path)).isFile()) throw new Error('it is not a file');
  return path;
}

/** Applies YAML's `<<`, which the parser keeps as a key, and makes each `$ref` independent of its file. */
function settle(value: unknown, base: string | undefined, seen: Set<unknown>): void {
  if (typeof value !== 'object' || value === null || seen.has(value)) return;
  seen.add(value);
  const node = value as Record<string, unknown>;
  for (const item of Object.values(node)) settle(item, base, seen);
  if (base && typeof node.$ref === 'string' && URL.canParse(node.$ref, base))
    node.$ref = new URL(node.$ref, base).href;
  if (!isJsonObject([node['<<'] as Json].flat()[0])) return;
  for (const [key, item] of [node['<<'] as JsonObject]
    .flat()
    .flatMap((from) => Object.entries(objectOf(from))))
    if (!(key in node)) node[key] = item;
  delete node['<<'];
}

/** The parser's first complaint, with its line and column. It keeps several in a group. */
function causeOf(error: unknown): string {
  const [first = error] = error instanceof JSONParserErrorGroup ? error.errors : [];
  return messageOf(first).replace(/^Error parsing \S+: |\n.*/gs, '');
}

function refuseOtherVersions(file: string, root: Json | undefined): asserts root is JsonObject {
  const { swagger, openapi } = objectOf(root);
  if (swagger !== undefined)
    throw new InputError(
      `${file} is Swagger 2. Convert it to OpenAPI 3 first, such as with swagger2openapi.`,
    );
  if (typeof openapi !== 'string' && typeof openapi !== 'number')
    throw new InputError(`${file} is not an OpenAPI document: it has no "openapi" version at its top.`);
  if (!/^3(\.[01](\.|$)|$)/.test(String(openapi)))
    throw new InputError(`${file} is OpenAPI ${openapi}. Only 3.0 and 3.1 can be imported.`);
}

/** Reads a document and the files beside it that it refers to. A `$ref` that fails does so when it is followed. */
export async function readDocument(file: string): Promise<ApiDocument> {
  if (/^https?:\/\//i.test(file))
    throw new InputError('Importing fetches nothing. Download the document, and give its file.');
  const rootUrl = pathToFileURL(file).href;
  const unread = new Map<string, string>();
  let [isRootRead, bytesLeft] = [false, MAX_BYTES];

  async function read({ url }: { url: string }): Promise<string> {
    try {
      const path = isRootRead ? await pathBeside(url, await realpath(dirname(file))) : file;
      isRootRead = true;
      if ((bytesLeft -= (await stat(path)).size) < 0) throw new Error('it is larger than 128 MiB');
      return decode(await readFile(path));
    } catch (error) {
      unread.set(url, messageOf(error));
      throw error;
    }
  }

  const parser = new $RefParser();
  const failure = await parser
    .resolve(rootUrl, {
      continueOnError: true,
      resolve: { file: false, http: false, beside: { order: 1, canRead: true, read } },
      parse: {
        json: { canParse: true, allowBOM: false },
        yaml: { canParse: true },
        text: false,
        binary: false,
      },
    })
    .then(() => undefined, causeOf);
  const root = parser.schema as Json | undefined;
  if (failure !== undefined && !root) {
    const [cause = failure] = unread.values();
    throw new InputError(`Cannot read ${file} as JSON or YAML: ${cause}`);
  }
  refuseOtherVersions(file, root);
  const seen = new Set();
  for (const [url, { value }] of Object.entries(parser.$refs._$refs))
    settle(value, value === root ? undefined : url, seen);

  const found = new Map<string, JsonObject>();
  function find(reference: string): JsonObject {
    let cause = 'there is nothing there';
    try {
      const value: unknown = parser.$refs.get(reference);
      if (typeof value === 'boolean') return {};
      if (isJsonObject(value) && !(value instanceof Error)) return value;
    } catch (error) {
      if (error instanceof RangeError) cause = 'it leads back to itself';
    }
    const url = URL.canParse(reference, rootUrl) ? new URL(reference, rootUrl).href.replace(/#.*/s, '') : '';
    const shown = reference.replace(new URL('.', rootUrl).href, '');
    throw new Undraftable(
      `The $ref ${JSON.stringify(shown)} cannot be followed: ${unread.get(url) ?? cause}.`,
    );
  }
  return {
    root,
    lookUp(reference) {
      if (!found.has(reference)) found.set(reference, find(reference));
      return found.get(reference) as JsonObject;
    },
  };
}
