import { connectorPartOf, expressionOf, policyError, variablesFor } from '@countersign/config';
import type { Action, ObserveStep, Situation } from '@countersign/config';
import type { BoundObservation, Prepared, PrepareContext } from '@countersign/connectors';
import { InputError, isJsonArray, messageOf, type Json, type JsonObject } from '@countersign/core';
import { createRenderer, ExpressionError, type Scope } from '@countersign/expressions';
import { keepBound } from './bind.ts';
import type { Connections } from './connections.ts';
import { withDeadline, type Deadline } from './deadline.ts';
import { Denied, evaluating } from './denied.ts';

export const MAX_LOOK_UPS_PER_OBSERVATION = 100;

export interface Sighting {
  readonly observed: JsonObject;
  readonly observations: PrepareContext['observations'];
  readonly aliases: NonNullable<Prepared['aliases']>;
}

const unobservable = (where: string, detail: string) =>
  new Denied({
    code: 'observation_failed',
    message: `The target's state could not be read (${where}), so nothing was done. Propose again with \`revises\`.`,
    detail,
  });

interface StepToPrepare extends Pick<PrepareContext, 'use' | 'observations'> {
  /** Names the step in a denial. */
  readonly where: string;
  readonly connection: string;
  readonly step: JsonObject;
  readonly variables: Scope;
}

/** Turns a step into its literal request. Only read credentials are used for that. */
export function prepareStep(connections: Connections, toPrepare: StepToPrepare): Promise<Prepared> {
  const { where, connection, step, variables, use, observations } = toPrepare;
  const prepare = async (deadline: Deadline) => {
    const connector = await connections.connectorOf(connection);
    const credential = connections.credentialOf(connection, 'read');
    const render = createRenderer(variables);
    try {
      return await connector.prepare(step, {
        use,
        render,
        observations,
        credential,
        get signal() {
          return deadline.signal;
        },
      });
    } catch (error) {
      const cause = connections.scrub(messageOf(error));
      if (error instanceof ExpressionError) throw new Denied(policyError(where, cause));
      throw error instanceof InputError ? new Denied({ code: 'invalid_arguments', message: cause }) : error;
    }
  };
  return withDeadline(connections.timeoutMsOf(connection), prepare).catch((error: unknown) => {
    throw error instanceof Denied ? error : unobservable(where, connections.scrub(messageOf(error)));
  });
}

interface Look extends Omit<StepToPrepare, 'step' | 'variables' | 'connection'> {
  readonly action: Action;
  readonly situation: Situation;
  readonly step: ObserveStep;
  readonly more: Scope;
}

const connectorSteps = new WeakMap<ObserveStep, JsonObject>();

function connectorStepOf(step: ObserveStep): JsonObject {
  let part = connectorSteps.get(step);
  if (!part) connectorSteps.set(step, (part = connectorPartOf(step, 'observe')));
  return part;
}

/** Makes one look-up, for an observation or for `reconcile`. */
export async function look(
  connections: Connections,
  { where, use, observations, action, situation, step, more }: Look,
): Promise<BoundObservation & Pick<Prepared, 'aliases'>> {
  const { connection = action.connection, bind } = step;
  const variables = variablesFor(action, situation, more);
  const toPrepare = {
    where,
    use,
    observations,
    connection,
    step: connectorStepOf(step),
    variables,
  };
  const { request, aliases } = await prepareStep(connections, toPrepare);
  const { value, tag } = await withDeadline(connections.timeoutMsOf(connection), async ({ signal }) => {
    const credential = connections.credentialOf(connection, 'read');
    return (await connections.connectorOf(connection)).observe(request, { credential, signal });
  }).catch((error: unknown) => {
    throw unobservable(where, connections.scrub(messageOf(error)));
  });
  return {
    connection,
    request,
    aliases,
    bind,
    tag: tag && connections.scrub(tag),
    value: boundValueOf(connections.scrub(value), { where, action, situation, step, more }),
  };
}

/** What is kept of a target's reply. */
export function boundValueOf(
  result: Json,
  { where, action, situation, step, more }: Omit<Look, 'use' | 'observations'>,
): Json {
  const { absent_when: absentWhen, bind } = step;
  const isAbsent =
    result !== null &&
    absentWhen !== undefined &&
    evaluating(where, () =>
      expressionOf(absentWhen).test(variablesFor(action, situation, { ...more, result })),
    );
  return isAbsent ? null : keepBound(result, bind);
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

/** Makes an action's observations in order. Each sees those before it. */
export async function observe(connections: Connections, action: Action, call: Situation): Promise<Sighting> {
  const observed: Record<string, Json> = {};
  const observations: Record<string, BoundObservation[]> = {};
  const aliases: Sighting['aliases'][number][] = [];
  const situation = seeing(call, observed);
  for (const [name, step] of Object.entries(action.observe)) {
    const where = `observation ${name}`;
    const plan = planLookUps(where, step, variablesFor(action, situation));
    const looks = await Promise.all(
      (plan ?? []).map((more) =>
        look(connections, { where, use: 'observe', action, situation, step, more, observations }),
      ),
    );
    const values = looks.map(({ value }) => value);
    observed[name] = plan && step.each !== undefined ? values : (values[0] ?? null);
    observations[name] = looks;
    aliases.push(...looks.flatMap((made) => made.aliases ?? []));
  }
  return { observed, observations, aliases };
}
