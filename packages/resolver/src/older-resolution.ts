import { settingsOf, variablesIn, type Action } from '@countersign/config';
import {
  isJsonArray,
  mapStrings,
  sameJson,
  type Json,
  type JsonObject,
  type Resolution,
} from '@countersign/core';
import { withoutNewerBindings } from './bind.ts';
import type { Connections } from './connections.ts';
import { addressingOf } from './destination.ts';

function filledIn(connections: Connections, name: string, request: Json): Json {
  const addressing = addressingOf(connections, name);
  if (addressing) return addressing.filledIn(request as JsonObject);
  const variables = variablesIn(settingsOf(connections.definitionOf(name))).map(
    (variable) => `\${${variable}}`,
  );
  return mapStrings(request, (text) =>
    variables.reduce((rest, variable) => rest.replaceAll(variable, () => connections.fill(variable)), text),
  );
}

/**
 * The first release recorded the values of `${NAME}` in requests, and bound less. Where a proposal from then holds
 * the very values that the environment has now, this gives the resolution in its terms, so that it still runs.
 */
export function inTermsOf(
  shown: Resolution,
  now: Partial<Resolution>,
  connections: Connections,
  action: Action,
): Partial<Resolution> {
  const { boundSettings, ...older } = now;
  if (now.observed) older.observed = withoutNewerBindings(now.observed, shown.observed);
  if (!boundSettings || shown.boundSettings) return Object.assign(older, boundSettings && { boundSettings });

  const recordedIfAlike = (name: string, recorded: Json | undefined, requests: Json): Json => {
    const filled = isJsonArray(requests)
      ? requests.map((request) => filledIn(connections, name, request))
      : filledIn(connections, name, requests);
    return recorded !== undefined && sameJson(filled, recorded) ? recorded : requests;
  };
  if (now.request && action.apply) {
    older.request = recordedIfAlike(action.connection, shown.request, now.request) as JsonObject;
  }
  if (now.observedFrom) {
    const entries = Object.entries(now.observedFrom).map(([name, requests]): [string, Json] => [
      name,
      recordedIfAlike(
        action.observe[name]?.connection ?? action.connection,
        shown.observedFrom[name],
        requests,
      ),
    ]);
    older.observedFrom = Object.fromEntries(entries);
  }
  return older;
}
