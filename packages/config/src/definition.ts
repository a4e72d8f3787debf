import { hashJson, isJsonArray, isJsonObject, type Json, type Names } from '@countersign/core';
import type { Action } from './configuration.ts';
import type { ActionDefinition } from './schema/action.ts';
import { settingsOf, type ConnectionDefinition } from './schema/connection.ts';
import type { Document } from './schema/document.ts';
import { stepsOf } from './steps.ts';

const ANNOTATIONS = ['title', 'description', 'examples', '$comment'];
/** Under these a key is a name that the user chose, so an argument called `description` is no annotation. */
const HOLD_SCHEMAS_BY_NAME = [
  ...['properties', 'patternProperties', 'dependentSchemas', 'dependencies'],
  ...['$defs', 'definitions'],
];
const HOLD_DATA = ['const', 'enum', 'default', 'dependentRequired'];

function withoutAnnotations(schema: Json): Json {
  if (isJsonArray(schema)) return schema.map(withoutAnnotations);
  if (!isJsonObject(schema)) return schema;
  const keywords = Object.entries(schema).filter(([keyword]) => !ANNOTATIONS.includes(keyword));
  return Object.fromEntries(
    keywords.map(([keyword, value]): [string, Json] => {
      if (HOLD_DATA.includes(keyword)) return [keyword, value];
      if (!HOLD_SCHEMAS_BY_NAME.includes(keyword) || !isJsonObject(value))
        return [keyword, withoutAnnotations(value)];
      const named = Object.entries(value).map(([name, child]) => [name, withoutAnnotations(child)] as const);
      return [keyword, Object.fromEntries(named)];
    }),
  );
}

/**
 * The parts that decide whether a write is sent, and what is sent. A new key is included unless it is named here.
 */
function withoutWording(definition: ActionDefinition): ActionDefinition {
  const wording = {
    description: undefined,
    summary: undefined,
    diff: undefined,
    fold: undefined,
    recovery: undefined,
  };
  const afterTheWrite = {
    result: undefined,
    reference: undefined,
    verify: undefined,
    reconcile: undefined,
    settles_within: undefined,
    lease: undefined,
  };
  return {
    ...definition,
    ...wording,
    ...afterTheWrite,
    claims: [],
    expose: [],
    args: withoutAnnotations(definition.args) as ActionDefinition['args'],
    checks: definition.checks.map((check) => ({ ...check, message: undefined })),
  };
}

/** Credentials and time-outs are left out, so that changing them does not void what is approved. */
function hashOf(document: Document, definition: ActionDefinition, code: Record<string, string>): string {
  const connections = stepsOf(definition).map(({ connection: name }) => {
    const connection = document.connections[name];
    return (
      connection && [connection.type, connection.environment, settingsOf(connection), code[name] ?? null]
    );
  });
  // Canonical JSON sorts keys, but the order of observations matters.
  return hashJson([definition, Object.keys(definition.observe), connections]);
}

/** A hash of the connection's type and settings, with `${NAME}` not filled in. */
export const hashConnection = (connection: ConnectionDefinition | undefined): string =>
  hashJson(connection ? [connection.type, settingsOf(connection)] : null);

/** The form in which a hash that may cover a typed secret is recorded. */
export const keyedHash = (names: Names, hash: string): string => names.hash('hash of configuration', hash);

export const hashDefinition = (
  document: Document,
  definition: ActionDefinition,
  code: Record<string, string>,
): Pick<Action, 'definitionHash' | 'verbatimHash' | 'connectionHash'> => ({
  definitionHash: hashOf(document, withoutWording(definition), code),
  verbatimHash: hashOf(document, definition, code),
  connectionHash: hashConnection(document.connections[definition.connection]),
});

/** Whether an action still does what it did when a proposal with this hash of its definition was shown. */
export const isDefinedAsShown = (
  { definitionHash, verbatimHash, keyed }: Action,
  shownHash: string,
): boolean =>
  shownHash === definitionHash ||
  shownHash === verbatimHash ||
  // An edit of wording can decide whether the hash is keyed.
  keyed?.(shownHash) === definitionHash ||
  keyed?.(definitionHash) === shownHash;
