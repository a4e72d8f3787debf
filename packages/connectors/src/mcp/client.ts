import { resolve } from 'node:path';
import { messageOf } from '@countersign/core';
import { Client, ProtocolError, type Transport } from '@modelcontextprotocol/client';
import { Access, type AccessContext } from '../access/access.ts';
import { parseAddress } from '../address.ts';
import type { CredentialUse } from '../connector.ts';
import { lowerCased } from '../http/headers.ts';
import { parseSizeBytes } from '../size.ts';
import { HttpTransport } from './http-transport.ts';
import { StdioTransport, type ServerProgram } from './stdio-transport.ts';
import { reasonToRefuseSettings, type McpCredential, type McpSettings, type McpTool } from './schema.ts';
import { currentTools } from './tool-list.ts';

/** A package runner may have to fetch the server first. Callers stop waiting at their own time-out. */
const START_TIMEOUT_MS = 60_000;

async function handshake(
  transport: Transport,
  mode: 'legacy' | 'auto',
  signal: AbortSignal,
): Promise<Client> {
  const client = new Client(
    { name: 'countersign', version: '1' },
    // Fulfilling a request for input would send the call a second time.
    { versionNegotiation: { mode }, inputRequired: { autoFulfill: false }, logger: {} },
  );
  try {
    await client.connect(transport, { signal, timeout: START_TIMEOUT_MS });
    return client;
  } catch (error) {
    await transport.close();
    throw error;
  }
}

async function startProcess(program: ServerProgram, signal: AbortSignal): Promise<Client> {
  let transport = new StdioTransport(program);
  try {
    // Probing for the newer protocol starts a second process, so it is kept for servers that need it.
    return await handshake(transport, 'legacy', signal).catch((error: unknown) => {
      if (!(error instanceof ProtocolError)) throw error;
      transport = new StdioTransport(program);
      return handshake(transport, 'auto', signal);
    });
  } catch (error) {
    const message = `The MCP server did not start: ${messageOf(error)}\n${transport.stderr}`;
    throw new Error(message.trim(), { cause: error });
  }
}

export const accessTo = (settings: McpSettings, context: AccessContext, use: CredentialUse): Access =>
  new Access(settings, context, use, settings.url);

export async function connectClient(
  settings: McpSettings,
  credential: McpCredential | undefined,
  { folder, signal, access }: { folder: string; signal: AbortSignal; access: Access },
): Promise<Client> {
  const fault = reasonToRefuseSettings(settings);
  if (fault !== undefined) throw new Error(fault);
  const { command, args = [], cwd = '.', env, url = '', headers } = settings;
  const maxReplyBytes = parseSizeBytes(settings.max_reply);
  if (command === undefined) {
    const transport = new HttpTransport(parseAddress(url), lowerCased(headers), maxReplyBytes, {
      access,
      credential,
    });
    return handshake(transport, 'auto', signal);
  }
  const environment = { ...env, ...credential?.env };
  const program = command.includes('/') ? resolve(folder, command) : command;
  return startProcess(
    { command: program, args, cwd: resolve(folder, cwd), env: environment, maxReplyBytes },
    signal,
  );
}

export async function listOnce(
  settings: McpSettings,
  credential: McpCredential | undefined,
  context: AccessContext,
): Promise<McpTool[]> {
  // With `withDeadline`, the caller would go on before the server has been closed.
  const signal = AbortSignal.timeout(START_TIMEOUT_MS);
  const access = accessTo(settings, context, 'read');
  let client: Client | undefined;
  try {
    client = await connectClient(settings, credential, { folder: context.folder, signal, access });
    return (await currentTools(client, signal)) as McpTool[];
  } finally {
    await client?.close();
    await access.close();
  }
}
