import { expressionOf, variablesFor, type Action } from '@countersign/config';
import type { Prepared } from '@countersign/connectors';
import { sameJson } from '@countersign/core';
import type { Denial, JsonObject, Resolution, ReviewedAction } from '@countersign/core';
import { createRenderer, type Renderer, type Scope } from '@countersign/expressions';
import { bindLargeContent, denialFrom, Denied, evaluating, findFailedCheck } from '@countersign/rules';
import type { Call } from '@countersign/rules';
import { withAliases } from './aliases.ts';
import type { Connections } from './connections.ts';
import { bindConnections } from './destination.ts';
import { observe, seeing, type Sighting } from './observe.ts';
import { inTermsOf, showsValues } from './older-resolution.ts';
import { deniedBy, prepareStep } from './prepare.ts';
import { createUnredactingRenderer, swap } from './unredact.ts';

/** A request with all its bytes, and the state behind it, where a resolution may hold only hashes and marks. */
export interface Sendable extends Prepared {
  readonly observed?: JsonObject;
}

export type Resolved =
  | {
      readonly resolution: Resolution;
      readonly prepared: Sendable;
      readonly denial?: undefined;
    }
  | {
      readonly resolution: Partial<Resolution>;
      readonly denial: Denial;
      /** Beside `observation_failed`: asking again will not help. Without it, the cause may pass. */
      readonly isLasting?: true;
    };

export function reviewedAction(action: Action): ReviewedAction {
  const { name, definitionHash, effect, connection, environment } = action;
  return { name, definitionHash, effect, connection, environment };
}

function describe({ action, targets }: Call, variables: Scope) {
  const render = createRenderer(variables);
  const { version, summary, diff, undo, recovery } = action;
  const canUndo = undo && evaluating('undo.when', () => expressionOf(undo.when ?? true).test(variables));
  return {
    version: evaluating('version', () => render.value(version ?? null)),
    summary: summary
      ? evaluating('summary', () => render.text(summary))
      : `${action.name} on ${targets.join(', ')}`,
    diff: evaluating('diff', () => render.value(diff ?? null)) as Resolution['diff'],
    recovery: {
      undoAction: canUndo ? undo.action : null,
      owner: recovery?.owner ?? null,
      instructions: recovery ? evaluating('recovery', () => render.text(recovery.instructions)) : null,
    },
  };
}

function prepareApply(connections: Connections, call: Call, sighting: Sighting, render: Renderer) {
  const { apply, connection, effect } = call.action;
  if (!apply) return Promise.resolve<Prepared>({ request: { manual: 'A person performs this.' } });
  const use = effect === 'read' ? 'read' : 'write';
  const { observations } = sighting;
  return prepareStep(connections, { where: 'apply', connection, step: apply, render, use, observations });
}

/** Puts the secrets of the observed state back into a request that was prepared without them. */
async function toSendable(
  connections: Connections,
  call: Call,
  sighting: Sighting,
  key: string,
  shown: Prepared,
): Promise<Sendable> {
  const { observed, removed } = sighting;
  if (removed.size === 0) return { observed, ...shown };
  const render = createUnredactingRenderer(observed, removed, connections.names, (state) =>
    variablesFor(call.action, seeing(call, state), { key }),
  );
  const { request } = await prepareApply(connections, call, sighting, render);
  return { observed: swap(observed, removed), ...shown, request };
}

function boundConnections(connections: Connections, action: Action) {
  try {
    return bindConnections(connections, action);
  } catch (error) {
    throw deniedBy(error, 'a connection', connections);
  }
}

async function resolveNow(connections: Connections, call: Call, key: string): Promise<Resolved> {
  const { action } = call;
  const resolution: Partial<Resolution> = { action: reviewedAction(action), targets: call.targets };
  try {
    const sighting = await observe(connections, action, call);
    // Before anything observed is recorded or quoted, since a link may lead out of scope.
    withAliases(call, sighting.aliases);
    const content = bindLargeContent(sighting.observed);
    const observedFrom = Object.fromEntries(
      Object.entries(sighting.observations).map(([name, looks]) => [
        name,
        looks.map(({ request }) => request),
      ]),
    );
    const seen = {
      observed: content.observed as JsonObject,
      observedFrom,
      boundContent: content.hashes,
      ...boundConnections(connections, action),
    };
    Object.assign(resolution, seen);

    const situation = seeing(call, sighting.observed);
    const denial = findFailedCheck(action, situation);
    if (denial) return { resolution, denial };

    const variables = variablesFor(action, situation, { key });
    const prepared = await prepareApply(connections, call, sighting, createRenderer(variables));
    // Where the request's own links lead is known only now, and the checks must hold there too.
    const targets = withAliases(call, [...sighting.aliases, ...(prepared.aliases ?? [])]);
    const linkDenial =
      targets.length > call.targets.length && findFailedCheck(action, { ...situation, targets });
    if (linkDenial) return { resolution, denial: linkDenial };
    const shown = content.replaceIn({ request: prepared.request, ...describe(call, variables) });
    const sendable = await toSendable(connections, call, sighting, key, prepared);
    // As with large content, this says that the recorded request cannot be sent as it stands.
    if (sendable.request !== prepared.request && !sameJson(sendable.request, prepared.request)) {
      seen.boundContent = [...content.hashes, connections.names.hash('request', sendable.request)];
    }
    return {
      prepared: sendable,
      resolution: {
        action: reviewedAction(action),
        targets,
        conditional: !action.manual && prepared.conditional === true,
        ...seen,
        ...shown,
      },
    };
  } catch (error) {
    const isLasting = error instanceof Denied && error.isLasting;
    return { resolution, denial: denialFrom(error), ...(isLasting && { isLasting }) };
  }
}

/**
 * Observes the target and works out the literal request. The proposer and the executor both call this,
 * so equal results mean that nothing which was shown has moved. The executor passes what was shown.
 */
export async function resolve(
  connections: Connections,
  call: Call,
  key: string,
  shown?: Resolution,
): Promise<Resolved> {
  const resolved = await resolveNow(connections, call, key);
  if (!shown) return resolved;
  const older = showsValues(shown, resolved.resolution)
    ? await resolveNow(connections.showingValues(), call, key)
    : undefined;
  if (older?.denial?.code === 'observation_failed') return Object.assign(older, { resolution: {} });
  return Object.assign(resolved, { resolution: inTermsOf(shown, resolved.resolution, older?.resolution) });
}
