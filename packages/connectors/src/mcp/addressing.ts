import { sameJson, type JsonObject } from '@countersign/core';
import { showAddress } from '../address.ts';
import type { Addressing } from '../connector.ts';
import { readsEnvironment } from '../written.ts';
import type { McpRequest, McpSettings, McpStep } from './schema.ts';

const serverOf = ({ command, args, cwd, env, url, headers }: McpSettings): JsonObject =>
  JSON.parse(JSON.stringify({ command, args, cwd, env, url, headers })) as JsonObject;

/** The server as a request shows it. Of what comes from the environment, that is only an address's origin. */
export function shownServer(settings: McpSettings, written: McpSettings): JsonObject {
  const url = readsEnvironment(written.url) ? showAddress(settings.url ?? '', written.url) : written.url;
  return serverOf({ ...written, url });
}

export function mcpAddressing(settings: McpSettings, written: JsonObject): Addressing<McpStep, McpRequest> {
  const [real, shown] = [serverOf(settings), shownServer(settings, written as McpSettings)];
  return {
    shownSettings: shown.url === real.url ? ['url'] : [],
    // The first release recorded the environment's values.
    leadsTo: ({ server }) => sameJson(server, shown) || sameJson(server, real),
  };
}
