import { connectorPartOf, expressionOf, policyError, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type { BoundObservation, Observation, Prepared, PrepareContext } from '@countersign/connectors';
import { isJsonArray, type Json, type JsonObject } from '@countersign/core';
import { createRenderer, type Scope } from '@countersign/expressions';
import { fieldOf, findUnmatched, keepBound, wholeReplyKey } from './bind.ts';
import type { Connections } from './connections.ts';
import { withDeadline } from './deadline.ts';
import { Denied, evaluating } from './denied.ts';
import { deniedBy, prepareStep, type StepToPrepare } from './prepare.ts';
import { findingOf, stateOf, type LookUp } from './reading.ts';
import type { Removed } from './secrets.ts';

export const MAX_LOOK_UPS_PER_OBSERVATION = 100;

export interface Sighting {
  /** Redacted. This is what is judged, shown and recorded. */
  readonly observed: JsonObject;
  /** The secrets that were taken out of the replies. They are only for making what is sent to the target. */
  readonly removed: Removed;
  readonly observations: PrepareContext['observations'];
  readonly aliases: NonNullable<Prepared['aliases']>;
}

interface Look extends Omit<StepToPrepare, 'step' | 'render' | 'connection'> {
  readonly action: Action;
  readonly situation: Situation;
  readonly step: ObserveStep;
  readonly more: Scope;
  readonly isAccepted?: boolean;
}

const connectorSteps = new WeakMap<ObserveStep, JsonObject>();

function connectorStepOf({ step, use }: Look): JsonObject {
  let part = connectorSteps.get(step);
  if (!part) connectorSteps.set(step, (part = connectorPartOf(step, use === 'reconcile' ? use : 'observe')));
  return part;
}

const lookUpOf = (
  reply: Observation,
  { where, action, situation, step, more }: Omit<Look, 'use' | 'observations'>,
): LookUp => ({
  where,
  step,
  reply,
  variablesWith: (ofReply) => variablesFor(action, situation, { ...more, ...ofReply }),
});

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

/** What is kept of a reply that a case supplies. It is taken to have come with status 200. */
export function boundValueOf(value: Json, toLook: Omit<Look, 'use' | 'observations'>): Json {
  const reply = { value, http: { status: 200, headers: {} } };
  return value === null ? null : keepBound(stateOf(lookUpOf(reply, toLook)), toLook.step.bind);
}

/** What a step is to look up: one set of variables for each look-up, or nothing if `when` skips it. */
export function planLookUps(where: string, step: ObserveStep, variables: Scope): Scope[] | undefined {
  const { when, each } = step;
  if (when !== undefined && !evaluating(where, () => expressionOf(when).test(variables))) return undefined;
  if (each === undefined) return [{}];
  const items = evaluating(where, () => expressionOf(each).evaluate(variables));
  if (!isJsonArray(items)) throw new Denied(policyError(where, '`each` must give a list.'));
  if (items.length > MAX_LOOK_UPS_PER_OBSERVATION) {
    const message = `At most ${MAX_LOOK_UPS_PER_OBSERVATION} items can be looked up for one proposal (${where}).`;
    throw new Denied({ code: 'invalid_arguments', message });
  }
  return items.map((item) => ({ item }));
}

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
