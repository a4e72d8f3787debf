import { suggest } from '@countersign/config';
import { InputError, type JsonObject } from '@countersign/core';
import { actionNamer } from '../import/names.ts';
import { draftAction, type DraftAction } from './action.ts';
import { Undraftable, type ApiDocument } from './document.ts';
import { routeOf, splitOffVerb, type Api } from './observation.ts';
import { identityOf, operationsOf, parametersOf, type LeftOut, type Operation } from './operations.ts';
import { securityOf } from './security.ts';
import { commonest, serversOf, urlFor } from './server.ts';

/** The JSON of one action's schema, and of all together. A large draft gives each action less, so that it loads. */
const SCHEMA_CHARS = { most: 16_000, least: 1_000, total: 3_000_000 };

export interface DraftOptions {
  readonly only?: readonly string[];
  readonly url?: string;
  readonly bearer?: string;
  readonly name: string;
  readonly prefix: string;
}

export interface Draft {
  readonly connection: JsonObject;
  /** What to know of the connection. */
  readonly remarks: readonly string[];
  readonly actions: readonly (DraftAction & { readonly name: string })[];
  readonly leftOut: readonly LeftOut[];
}

/** `only` may hold an operation's id, or the name that its action has in a whole draft. */
function select(
  operations: readonly Operation[],
  names: ReadonlyMap<Operation, string>,
  listed: readonly string[],
) {
  const only = listed.map((id) => id.trim()).filter(Boolean);
  const known = [...new Set([...operations.map(({ id }) => id), ...names.values()])];
  const unknown = only.filter((id) => !known.includes(id));
  if (only.length === 0) throw new InputError('--only names no operation.');
  if (unknown.length > 0)
    throw new InputError(
      unknown.map((id) => `--only: there is no operation "${id}". ${suggest(id, known)}`).join('\n'),
    );
  return operations.filter((one) => only.includes(one.id) || only.includes(names.get(one) ?? ''));
}

function routesOf(operations: readonly Operation[]): Api['routes'] {
  const routes = new Map<string, Operation[]>();
  for (const operation of operations) {
    const route = routeOf(operation.path);
    routes.set(route, [...(routes.get(route) ?? []), operation]);
  }
  return routes;
}

/** The GETs whose credential a draft needs: its own, and those that its writes may observe. */
function withLookUps(selected: readonly Operation[], routes: Api['routes']): Operation[] {
  const near = selected
    .filter(({ method }) => method !== 'get')
    .flatMap(({ path }) => [path, splitOffVerb(path)[0]])
    .flatMap((path) => routes.get(routeOf(path)) ?? []);
  return [...new Set([...selected, ...near.filter(({ method }) => method === 'get')])];
}

/** Turns a document, all of which is a stranger's text, into actions that will load. */
export function draftApi(
  document: ApiDocument,
  { only, url: given, bearer, name, prefix }: DraftOptions,
): Draft {
  const { operations, unreadPaths } = operationsOf(document);
  // All are named, so that an action has the same name whatever else is imported.
  const nameFor = actionNamer(
    prefix,
    operations.map(({ id }) => id),
  );
  const names = new Map(operations.map((operation) => [operation, nameFor(operation.id)]));
  const selected = only ? select(operations, names, only) : operations;

  const stem = name
    .toUpperCase()
    .replace(/\W/g, '_')
    .replace(/^(?=\d)/, 'API_');
  const server = commonest(selected.map((operation) => serversOf(document, operation))) ?? '';
  const url = urlFor(server, given, `${stem}_URL`);
  const isServed = (operation: Operation) => serversOf(document, operation).includes(server);
  const callers = withLookUps(selected.filter(isServed), routesOf(operations.filter(isServed)));
  const { read, write, ...security } = securityOf(document, callers, url, { stem, bearer });
  const reasonToRefuse = (operation: Operation) =>
    isServed(operation)
      ? security.reasonToRefuse(operation)
      : 'It is on another server. Import it apart from the others, with --only.';
  const api: Api = {
    document,
    routes: routesOf(operations.filter((operation) => !reasonToRefuse(operation))),
    parametersOf: (operation) =>
      parametersOf(document, operation).filter(
        (parameter) => !security.keyParameters.has(identityOf(parameter)),
      ),
  };

  const { most, least, total } = SCHEMA_CHARS;
  const maxSchemaChars = Math.max(least, Math.min(most, total / selected.length));
  const actions: Draft['actions'][number][] = [];
  const leftOut = only ? [] : unreadPaths;
  for (const operation of selected) {
    try {
      const reason = reasonToRefuse(operation);
      if (reason) throw new Undraftable(reason);
      actions.push({
        name: names.get(operation) as string,
        ...draftAction(api, operation, name, maxSchemaChars),
      });
    } catch (error) {
      if (!(error instanceof Undraftable || error instanceof RangeError)) throw error;
      const reason = error instanceof Undraftable ? error.message : 'Its schemas are nested too deeply.';
      leftOut.push({ operation: operation.id, reason });
    }
  }
  const address =
    url.startsWith(`\${${stem}_URL}`) && given === undefined
      ? `The document gives no whole address. Set ${stem}_URL, or import again with --url.`
      : `Requests go to ${url}.`;
  return {
    connection: { type: 'http', url, ...(read && { read }), ...(write && { write }) },
    remarks: [address, ...security.remarks],
    actions,
    leftOut,
  };
}
