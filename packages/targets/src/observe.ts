import { connectorPartOf, fieldOf, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type {
  BoundObservation,
  Observation,
  PrepareContext,
  Prepared,
  ReplyAccount,
} from '@countersign/connectors';
import {
  allOk,
  ok,
  weightOf,
  withoutFields,
  type Json,
  type JsonObject,
  type Result,
} from '@countersign/core';
import { createRenderer, type Scope } from '@countersign/expressions';
import { turnToWorkOn, withDeadline } from '@countersign/process';
import {
  findingOf,
  findUnmatched,
  keepBound,
  lookUpOf,
  planLookUps,
  stateOf,
  wholeReplyKey,
} from '@countersign/rules';
import type { LookUpFault, PlannedLookUp } from '@countersign/rules';
import type { Connections } from './connections.ts';
import { connectionFailure, prepareStep, type StepToPrepare } from './prepare.ts';
import type { Removed } from './secrets.ts';

export interface ObservedState {
  /** Redacted. This is what is judged, shown and recorded. */
  readonly observed: JsonObject;
  /** The secrets that were taken out of the replies. They are only for making what is sent to the target. */
  readonly removed: Removed;
  readonly observations: PrepareContext['observations'];
  readonly aliases: NonNullable<Prepared['aliases']>;
}

interface LookUpToMake extends Omit<StepToPrepare, 'step' | 'render' | 'connection'>, PlannedLookUp {
  readonly isAccepted?: boolean;
  readonly replies: ReplyAccount | undefined;
}

const connectorSteps = new WeakMap<ObserveStep, JsonObject>();

function connectorStepOf({ step, use }: LookUpToMake): JsonObject {
  let part = connectorSteps.get(step);
  if (!part) connectorSteps.set(step, (part = connectorPartOf(step, use === 'reconcile' ? use : 'observe')));
  return part;
}

type MadeLookUp = BoundObservation & Pick<Prepared, 'aliases'>;

/** `state` is the redacted reply before `bind` cuts it down. */
async function makeWholeLookUp(
  connections: Connections,
  planned: LookUpToMake,
  removed?: Removed,
): Promise<Result<{ looked: MadeLookUp; state: Json }, LookUpFault>> {
  const { where, use, observations, action, situation, step, more } = planned;
  const { connection = action.connection, bind } = step;
  const render = createRenderer(variablesFor(action, situation, more));
  const toPrepare = { where, use, observations, connection, step: connectorStepOf(planned), render };
  const prepared = await prepareStep(connections, toPrepare);
  if (!prepared.ok) return prepared;
  const { request, aliases } = prepared.value;
  const answered = await withDeadline(connections.timeoutMsOf(connection), async ({ signal }) => {
    const credential = connections.credentialOf(connection, 'read');
    return (await connections.connectorOf(connection)).observe(request, {
      agent: situation.agent.name,
      credential,
      signal,
      room: planned.replies,
    });
  }).then(ok, (error: unknown) => connectionFailure(error, where, connections));
  if (!answered.ok) return answered;
  await turnToWorkOn(weightOf(answered.value.value));
  const { value, ...rest } = answered.value;
  const reply: Observation = {
    value: connections.scrubObserved(value, removed),
    ...connections.scrub(rest),
  };
  const read = (use === 'reconcile' ? findingOf : stateOf)({
    isAccepted: planned.isAccepted,
    ...lookUpOf(reply, planned),
  });
  if (!read.ok) return read;
  const state = read.value;
  const { tag, http, longNumbers } = reply;
  return ok({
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
  });
}

/** Makes one look-up, and gives what it binds. For `reconcile`, that is null if nothing was found. */
export async function makeLookUp(
  connections: Connections,
  planned: LookUpToMake,
): Promise<Result<Json, LookUpFault>> {
  const whole = await makeWholeLookUp(connections, planned);
  planned.replies?.endRound();
  return whole.ok ? ok(whole.value.looked.value) : whole;
}

export const withObserved = (
  { agent, context, args, targets, undoes }: Situation,
  observed: JsonObject,
): Situation => ({ agent, context, args, targets, undoes, observed });

/**
 * Whether one of the action's expressions reads this field. If the field were misspelt, the expression would throw,
 * unless it was written to expect a field that is not set.
 */
function isReadBy(action: Action, name: string, path: string): boolean {
  const { let: lets, observe, version, checks, summary, diff, apply, undo } = action;
  const text = JSON.stringify([lets, observe, version, checks, summary, diff, apply, undo]);
  return (
    text.match(/observed\.[\w.]+/g)?.some((read) => `${read}.`.startsWith(`observed.${name}.${path}.`)) ??
    false
  );
}

async function observeInOrder(
  connections: Connections,
  action: Action,
  call: Situation,
  account: ReplyAccount | undefined,
): Promise<Result<ObservedState, LookUpFault>> {
  const observed: Record<string, Json> = {};
  const removed: Removed = new Map();
  const observations: Record<string, BoundObservation[]> = {};
  const aliases: ObservedState['aliases'][number][] = [];
  const situation = withObserved(call, observed);
  for (const [name, step] of Object.entries(action.observe)) {
    const where = `observation ${name}`;
    const plan = planLookUps(where, step, variablesFor(action, situation));
    if (!plan.ok) return plan;
    const makeWith = (more: Scope) =>
      makeWholeLookUp(
        connections,
        { where, use: 'observe', action, situation, step, more, observations, replies: account },
        removed,
      );
    const answered = allOk(await Promise.all((plan.value ?? []).map(makeWith)));
    if (!answered.ok) return answered;
    const made = answered.value;
    const looks = made.map(({ looked }) => looked);
    const values = looks.map(({ value }) => value);
    observed[name] = plan.value && step.each !== undefined ? values : (values[0] ?? null);
    const replies = made.map(({ state }) => state);
    const unmatched = findUnmatched(replies, step.bind, (path) => isReadBy(action, name, path));
    // The field that the author meant to bind may be anywhere in the reply, so a hash of the whole reply is bound.
    if (unmatched.length > 0) {
      observed[wholeReplyKey(name)] = {
        bound_because_it_lacks: unmatched,
        hash: connections.names.hash('reply', withoutFields(replies, step.recheck?.map(fieldOf))),
      };
    }
    observations[name] = looks;
    aliases.push(...looks.flatMap((looked) => looked.aliases ?? []));
  }
  return ok({ observed, removed, observations, aliases });
}

/** Makes an action's observations in order. Each sees those before it. */
export async function observe(
  connections: Connections,
  action: Action,
  call: Situation,
  replies?: ReplyAccount,
): Promise<Result<ObservedState, LookUpFault>> {
  const state = await observeInOrder(connections, action, call, replies);
  replies?.endRound();
  return state;
}
