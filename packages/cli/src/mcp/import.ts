import { readFileSync } from 'node:fs';
import { fillVariables } from '@countersign/config';
import { CONNECTOR_TYPES, listMcpTools, type McpTool } from '@countersign/connectors';
import { decodeUtf8, InputError, messageOf, visibleJson, type JsonObject } from '@countersign/core';
import * as z from 'zod';
import { connectionName } from '../import/options.ts';
import type { JsonOption } from '../options.ts';
import { exitWhenSignalled } from '../signals.ts';
import { print, visible } from '../terminal/text.ts';
import { yamlOf } from './draft-yaml.ts';
import { draftActions, type Draft } from './draft.ts';
import { listToolsAfterLogin } from './import-login.ts';

const MAX_TOOLS = 1000;

export interface ImportOptions extends JsonOption {
  readonly url?: string;
  readonly tools?: string;
  readonly name: string;
  readonly prefix: string;
  readonly env?: readonly string[];
  readonly bearer?: string;
  readonly login?: boolean;
}

const savedList = z.object({ tools: z.array(z.looseObject({ name: z.string() })) });

function refuseUnless(isFine: unknown, message: string): void {
  if (!isFine) throw new InputError(message);
}

/** Secrets are named, never copied, so the output can be committed. */
function serverOf([command, ...args]: readonly string[], { url, tools, env, bearer, login }: ImportOptions) {
  refuseUnless(command ?? url ?? tools, 'Name the server: its command after --, or --url, or --tools.');
  refuseUnless(
    command === undefined || (url ?? bearer) === undefined,
    '--url and --bearer do not go with a command.',
  );
  refuseUnless(
    !login || (command ?? bearer) === undefined,
    '--login goes with --url, and not with --bearer.',
  );
  refuseUnless(command !== undefined || !env, '--env goes with a command. For --url, use --bearer.');
  refuseUnless(
    [...(env ?? []), bearer ?? 'NONE'].every((name) => /^[A-Za-z_]\w*$/.test(name)),
    '--env and --bearer take the names of environment variables, not their values.',
  );
  const settings: JsonObject = command === undefined ? { url: url ?? '${MCP_URL}' } : { command, args };
  const faults = CONNECTOR_TYPES.mcp?.settings.safeParse(settings).error?.issues;
  refuseUnless(!faults, `The server's ${faults?.[0]?.path.join('.') ?? ''}: ${faults?.[0]?.message ?? ''}`);
  let credential: JsonObject | undefined;
  if (env) credential = { env: Object.fromEntries(env.map((name) => [name, `\${${name}}`])) };
  if (bearer) credential = { headers: { authorization: `Bearer \${${bearer}}` } };
  if (login) credential = { login: {} };
  return { settings, credential };
}

function readSavedTools(file: string): McpTool[] {
  try {
    const text = decodeUtf8(readFileSync(file));
    const parsed = savedList.safeParse(JSON.parse(text));
    if (!parsed.success) throw new Error(`It must be {"tools": [...]}. ${z.prettifyError(parsed.error)}`);
    return parsed.data.tools as unknown as McpTool[];
  } catch (cause) {
    throw new InputError(`Cannot read tools from ${file}: ${messageOf(cause)}`, { cause });
  }
}

/** A failed fetch says why only in its cause. */
function withCauses(error: unknown): string {
  const cause = error instanceof Error && error.cause ? withCauses(error.cause) : '';
  return messageOf(error).includes(cause) ? messageOf(error) : `${messageOf(error)}: ${cause}`;
}

async function askForTools(
  { settings, credential }: ReturnType<typeof serverOf>,
  { env = [], bearer, login, name }: ImportOptions,
) {
  const filled = fillVariables({ settings, credential: credential ?? {} }, process.env);
  exitWhenSignalled();
  if (login) return listToolsAfterLogin(name, filled.settings);
  try {
    return await listMcpTools(filled.settings, filled.credential, process.cwd());
  } catch (error) {
    // The server's own words may echo a secret.
    const words = [...env, ...(bearer ? [bearer] : [])].reduce(
      (text, name) => text.replaceAll(process.env[name] ?? name, `\${${name}}`),
      'url' in settings ? withCauses(error) : messageOf(error),
    );
    const hint = [
      !bearer && words.includes('answered 401') && '\nIt wants a credential. Add --login or --bearer.',
      words.includes('Error POSTing to endpoint') &&
        '\nGive --url the whole address of its Streamable HTTP endpoint, which often ends in /mcp.',
    ]
      .filter(Boolean)
      .join('');
    throw new InputError(`Cannot list the server's tools: ${words}${hint}`);
  }
}

function reportOn({ actions, leftOut }: Draft) {
  const namesOf = (reads: boolean) =>
    actions.filter(({ claimsToRead }) => claimsToRead === reads).map(({ name }) => name);
  return {
    claimedReads: namesOf(true),
    writesWithoutObserve: namesOf(false),
    changedSchemas: actions.flatMap(({ name, notes }) => notes.map((note) => ({ action: name, note }))),
    leftOut,
  };
}

function summaryOf({
  claimedReads,
  writesWithoutObserve,
  changedSchemas,
  leftOut,
}: ReturnType<typeof reportOn>) {
  const listed = (label: string, names: readonly string[]) =>
    names.length > 0 ? [`${label}: ${names.join(', ')}.`] : [];
  return [
    `Actions drafted: ${claimedReads.length + writesWithoutObserve.length}. Each waits for a person until you add a rule that allows it.`,
    ...listed('Reads, if the server is to be believed', claimedReads),
    ...listed('Writes with no `observe` yet', writesWithoutObserve),
    ...changedSchemas.map(({ action, note }) => `${action}: ${note}`),
    ...leftOut.map(({ tool, reason }) => `Left out ${JSON.stringify(tool)}. ${reason}`),
  ];
}

export async function importMcp(command: readonly string[], options: ImportOptions): Promise<void> {
  const [name, prefix] = [connectionName(options.name), options.prefix];
  const server = serverOf(command, options);
  const tools =
    options.tools === undefined ? await askForTools(server, options) : readSavedTools(options.tools);
  refuseUnless(tools.length > 0, 'The server lists no tools.');
  refuseUnless(
    tools.length <= MAX_TOOLS,
    `At most ${MAX_TOOLS} tools are imported at once. Pass part of the list with --tools.`,
  );

  const draft = draftActions(tools, prefix);
  const { settings, credential } = server;
  const yaml = yamlOf(draft, name, {
    ...settings,
    ...(credential && { read: credential, write: credential }),
  });
  const report = reportOn(draft);
  if (options.json) {
    print(visibleJson({ yaml, ...report }));
  } else {
    process.stdout.write(yaml);
    const next = options.login ? [`Once it is saved, run: countersign login ${name}`] : [];
    process.stderr.write(`${[...summaryOf(report), ...next].map(visible).join('\n')}\n`);
  }
}
