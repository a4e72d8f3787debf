import { connectorPartOf, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type { BoundObservation, Observation, PrepareContext, Prepared } from '@countersign/connectors';
import type { Json, JsonObject } from '@countersign/core';
import { createRenderer } from '@countersign/expressions';
import { withDeadline } from '@countersign/process';
import {
  fieldOf,
  findingOf,
  findUnmatched,
  keepBound,
  lookUpOf,
  planLookUps,
  stateOf,
  wholeReplyKey,
} from '@countersign/rules';
import type { PlannedLookUp } from '@countersign/rules';
import type { Connections } from './connections.ts';
import { deniedBy, prepareStep, type StepToPrepare } from './prepare.ts';
import type { Removed } from './secrets.ts';

export interface Sighting {
  /** Redacted. This is what is judged, shown and recorded. */
  readonly observed: JsonObject;
  /** The secrets that were taken out of the replies. They are only for making what is sent to the target. */
  readonly removed: Removed;
  readonly observations: PrepareContext['observations'];
  readonly aliases: NonNullable<Prepared['aliases']>;
}

interface Look extends Omit<StepToPrepare, 'step' | 'render' | 'connection'>, PlannedLookUp {
  readonly isAccepted?: boolean;
}

const connectorSteps = new WeakMap<ObserveStep, JsonObject>();

function connectorStepOf({ step, use }: Look): JsonObject {
  let part = connectorSteps.get(step);
  if (!part) connectorSteps.set(step, (part = connectorPartOf(step, use === 'reconcile' ? use : 'observe')));
  return part;
}

type Looked = BoundObservation & Pick<Prepared, 'aliases'>;

/** `state` is the redacted reply before `bind` cuts it down. */
async function lookAtWhole(
  connections: Connections,
  toLook: Look,
  removed?: Removed,
): Promise<{ looked: Looked; state: Json }> {
  const { where, use, observations, action, situation, step, more } = toLook;
  const { connection = action.connection, bind } = step;
  const render = createRenderer(variablesFor(action, situation, more));
  const toPrepare = { where, use, observations, connection, step: connectorStepOf(toLook), render };
  const { request, aliases } = await prepareStep(connections, toPrepare);
  const { value, ...rest } = await withDeadline(connections.timeoutMsOf(connection), async ({ signal }) => {
    const credential = connections.credentialOf(connection, 'read');
    return (await connections.connectorOf(connection)).observe(request, { credential, signal });
  }).catch((error: unknown) => {
    throw deniedBy(error, where, connections);
  });
  const reply: Observation = {
    value: connections.scrubObserved(value, removed),
    ...connections.scrub(rest as JsonObject),
  };
  const state = (use === 'reconcile' ? findingOf : stateOf)({
    isAccepted: toLook.isAccepted,
    ...lookUpOf(reply, toLook),
  });
  const { tag, http, longNumbers } = reply;
  return {
    state,
    looked: {
      connection,
      request,
      aliases,
      bind: bind?.map(fieldOf),
      tag,
      http,
      longNumbers,
      value: keepBound(state, bind),
    },
  };
}

/** Makes one look-up. For `reconcile`, its value is null if nothing was found. An unclear reply throws. */
export const look = async (connections: Connections, toLook: Look): Promise<Looked> =>
  (await lookAtWhole(connections, toLook)).looked;

export const seeing = (
  { agent, context, args, targets, undoes }: Situation,
  observed: JsonObject,
): Situation => ({ agent, context, args, targets, undoes, observed });

/** Such an expression throws on a misspelt field, unless it was written to expect that the field is not set. */
function isReadBy(action: Action, name: string, path: string): boolean {
  const { let: lets, observe, version, checks, summary, diff, apply, undo } = action;
  const text = JSON.stringify([lets, observe, version, checks, summary, diff, apply, undo]);
  return (
    text.match(/observed\.[\w.]+/g)?.some((read) => `${read}.`.startsWith(`observed.${name}.${path}.`)) ??
    false
  );
}

/** Makes an action's observations in order. Each sees those before it. */
export async function observe(connections: Connections, action: Action, call: Situation): Promise<Sighting> {
  const observed: Record<string, Json> = {};
  const removed: Removed = new Map();
  const observations: Record<string, BoundObservation[]> = {};
  const aliases: Sighting['aliases'][number][] = [];
  const situation = seeing(call, observed);
  for (const [name, step] of Object.entries(action.observe)) {
    const where = `observation ${name}`;
    const plan = planLookUps(where, step, variablesFor(action, situation));
    const made = await Promise.all(
      (plan ?? []).map((more) =>
        lookAtWhole(
          connections,
          { where, use: 'observe', action, situation, step, more, observations },
          removed,
        ),
      ),
    );
    const looks = made.map(({ looked }) => looked);
    const values = looks.map(({ value }) => value);
    observed[name] = plan && step.each !== undefined ? values : (values[0] ?? null);
    const replies = made.map(({ state }) => state);
    const unmatched = findUnmatched(replies, step.bind, (path) => isReadBy(action, name, path));
    // What the author meant to bind is then somewhere in the rest, so all of the rest is bound.
    if (unmatched.length > 0) {
      observed[wholeReplyKey(name)] = {
        bound_because_it_lacks: unmatched,
        hash: connections.names.hash('reply', replies),
      };
    }
    observations[name] = looks;
    aliases.push(...looks.flatMap((looked) => looked.aliases ?? []));
  }
  return { observed, removed, observations, aliases };
}
