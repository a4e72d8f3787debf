import type { Action } from '@countersign/config';
import { InputError, isJsonObject, mapValues, messageOf } from '@countersign/core';
import type { Json, JsonObject } from '@countersign/core';
import { compile } from 'json-schema-to-typescript';

const HEADER = '// Written by `countersign types`. Run that again when the configuration changes.\n';
/** These hold schemas under names of the user's choice, which must not be taken for keywords. */
const SCHEMA_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];
const LITERALS = ['const', 'enum', 'default', 'examples'];
/**
 * The generator would name a type after `title`, `$id` or `id`, and would paste `tsType` and `tsEnumNames` in as
 * code.
 */
const DROPPED = ['title', '$id', 'id', 'tsType', 'tsEnumNames'];

function plain(schema: Json): Json {
  if (!isJsonObject(schema)) return Array.isArray(schema) ? schema.map(plain) : schema;
  const kept = Object.fromEntries(Object.entries(schema).filter(([keyword]) => !DROPPED.includes(keyword)));
  return mapValues(kept, (value, keyword) => {
    if (LITERALS.includes(keyword)) return value;
    return SCHEMA_MAPS.includes(keyword) && isJsonObject(value) ? mapValues(value, plain) : plain(value);
  });
}

/** A namespace keeps one action's named definitions apart from another's. */
async function declareArguments({ name, description, argumentSchema }: Action, namespace: string) {
  const schema = { ...(plain(argumentSchema.exactSchema) as JsonObject), title: 'Args', description };
  const options = { bannerComment: '', $refOptions: { resolve: { external: false } } };
  const text = await compile(schema, 'Args', options).catch((cause: unknown) => {
    throw new InputError(`The arguments of ${name} have no TypeScript form: ${messageOf(cause)}`, { cause });
  });
  // An empty interface would accept anything.
  const body = text.replace('export interface Args {}', 'export type Args = Record<string, never>;');
  return `export declare namespace ${namespace} {\n${body.replace(/^(?=.)/gm, '  ')}}\n`;
}

/** The source of a module whose `Actions` maps each action's name to its arguments. */
export async function declareActions(actions: readonly Action[]): Promise<string> {
  const members = [];
  const namespaces = new Map<string, string>();
  for (const action of actions) {
    const words = action.name.replace(/(?:^|[\W_]+)(.?)/g, (_, letter: string) => letter.toUpperCase());
    let namespace = `${words.replace(/^\d/, '_$&')}Action`;
    while (namespaces.has(namespace)) namespace += '_';
    namespaces.set(namespace, await declareArguments(action, namespace));
    members.push(`  ${JSON.stringify(action.name)}: ${namespace}.Args;\n`);
  }
  return [HEADER, `export interface Actions {\n${members.join('')}}\n`, ...namespaces.values()].join('\n');
}
