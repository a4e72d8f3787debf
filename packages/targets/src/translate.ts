import { expressionOf, movingFieldsOf, variablesFor, type Action } from '@countersign/config';
import type { Prepared, ReplyAccount } from '@countersign/connectors';
import { fail, ok, performerOf, sameJson, weightOf } from '@countersign/core';
import type { JsonObject, Moment, Translation, Result, ReviewedAction } from '@countersign/core';
import { createRenderer, type Renderer, type Scope } from '@countersign/expressions';
import { turnToWorkOn } from '@countersign/process';
import { bindLargeContent, evaluating, denialOfFailedCheck, lookUpDenied } from '@countersign/rules';
import type { Call, LookUpFault } from '@countersign/rules';
import { withAliases } from './aliases.ts';
import type { Connections } from './connections.ts';
import { bindConnections } from './destination.ts';
import { observe, withObserved, type ObservedState } from './observe.ts';
import { inTermsOf, showsValues } from './older-translation.ts';
import { connectionFailure, prepareStep } from './prepare.ts';
import { createUnredactingRenderer, swap } from './unredact.ts';

/**
 * The complete request and the state behind it. A translation may hold only hashes of large content and marks for
 * secrets.
 */
export interface Sendable extends Prepared {
  readonly observed?: JsonObject;
}

/** `translation` is the part that had been worked out before the failure. It is recorded with the denial. */
interface FailedTranslation extends LookUpFault {
  readonly translation: Partial<Translation>;
  /** One of the action's checks gave the denial. */
  readonly isByCheck?: true;
}

/** It is asked once the target has been observed, since that may take long. */
type TakeMoment = () => Promise<Moment>;

type Translated = Result<
  { readonly translation: Translation; readonly prepared: Sendable },
  FailedTranslation
>;

export function reviewedAction(action: Action): ReviewedAction {
  const { name, definitionHash, effect, connection, environment } = action;
  const reviewed = { name, definitionHash, effect, connection, environment };
  return performerOf(action) === 'agent' ? { performedBy: 'agent', ...reviewed } : reviewed;
}

/** As much as an agent can send, so that any text which it replaces whole can be compared with its own. */
const MAX_WEIGHT_OF_DIFF_SIDE = 4 * 1024 * 1024;

/** A hash cannot be reviewed, so a diff keeps large content that is recorded nowhere else. */
const isRecordedWhole = (diff: Translation['diff']) =>
  diff === null || Math.max(weightOf(diff.before), weightOf(diff.after)) <= MAX_WEIGHT_OF_DIFF_SIDE;

/** What people are shown beside the request. */
function describe({ action, targets }: Call, variables: Scope) {
  const render = createRenderer(variables);
  const { undo, recovery } = action;
  const canUndo = evaluating('undo.when', () => undo && expressionOf(undo.when ?? true).test(variables));
  if (!canUndo.ok) return canUndo;
  const version = evaluating('version', () => render.value(action.version ?? null));
  if (!version.ok) return version;
  const summary = evaluating('summary', () =>
    action.summary ? render.text(action.summary) : `${action.name} on ${targets.join(', ')}`,
  );
  if (!summary.ok) return summary;
  const diff = evaluating('diff', () => render.value(action.diff ?? null) as Translation['diff']);
  if (!diff.ok) return diff;
  const instructions = evaluating('recovery', () => (recovery ? render.text(recovery.instructions) : null));
  if (!instructions.ok) return instructions;
  return ok({
    version: version.value,
    summary: summary.value,
    diff: diff.value,
    recovery: {
      undoAction: undo && canUndo.value ? undo.action : null,
      owner: recovery?.owner ?? null,
      instructions: instructions.value,
    },
  });
}

function prepareApply(connections: Connections, call: Call, observedState: ObservedState, render: Renderer) {
  const { apply, connection, effect } = call.action;
  if (performerOf(call.action) === 'agent')
    return Promise.resolve(ok<Prepared>({ request: { performedBy: 'agent' } }));
  if (!apply) return Promise.resolve(ok<Prepared>({ request: { manual: 'A person performs this.' } }));
  const use = effect === 'read' ? 'read' : 'write';
  const { observations } = observedState;
  return prepareStep(connections, { where: 'apply', connection, step: apply, render, use, observations });
}

/** Puts the secrets of the observed state back into a request that was prepared without them. */
async function toSendable(
  connections: Connections,
  call: Call,
  observedState: ObservedState,
  key: string,
  shown: Prepared,
): Promise<Result<Sendable, LookUpFault>> {
  const { observed, removed } = observedState;
  if (removed.size === 0) return ok({ observed, ...shown });
  const render = createUnredactingRenderer(observed, removed, connections.names, (state) =>
    variablesFor(call.action, withObserved(call, state), { key }),
  );
  const whole = await prepareApply(connections, call, observedState, render);
  return whole.ok ? ok({ observed: swap(observed, removed), ...shown, request: whole.value.request }) : whole;
}

function boundConnections(connections: Connections, action: Action) {
  try {
    return ok(bindConnections(connections, action));
  } catch (error) {
    return connectionFailure(error, 'a connection', connections);
  }
}

/** Observes the target, and gives the state both whole and as it is recorded. */
async function observeFor(connections: Connections, call: Call, replies?: ReplyAccount) {
  const state = await observe(connections, call.action, call, replies);
  if (!state.ok) return state;
  const observedState = state.value;
  // Links are checked before anything observed is recorded or quoted, since one may lead out of scope.
  const linked = withAliases(call, observedState.aliases);
  if (!linked.ok) return lookUpDenied(linked.reason);
  const bound = boundConnections(connections, call.action);
  if (!bound.ok) return bound;
  await turnToWorkOn(replies?.weight ?? 0);
  const content = bindLargeContent(observedState.observed);
  const observedFrom = Object.fromEntries(
    Object.entries(observedState.observations).map(([name, looks]) => [
      name,
      looks.map(({ request }) => request),
    ]),
  );
  const mayMove = movingFieldsOf(call.action);
  const recorded = {
    observed: content.observed as JsonObject,
    ...(mayMove.length > 0 && { mayMove }),
    observedFrom,
    boundContent: content.hashes,
    ...bound.value,
  };
  return ok({ observedState, content, recorded });
}

type Observed = Extract<Awaited<ReturnType<typeof observeFor>>, { ok: true }>['value'];

/** Runs the action's checks on the observed state, and builds the request from it. */
async function buildRequest(
  connections: Connections,
  call: Call,
  key: string,
  { observedState, content, recorded }: Observed,
  moment: Moment | undefined,
) {
  const { action } = call;
  const situation = withObserved(call, observedState.observed);
  const denial = denialOfFailedCheck(action, { moment, ...situation });
  if (denial) return fail({ denial, isByCheck: true as const });

  const variables = variablesFor(action, situation, { key });
  const prepared = await prepareApply(connections, call, observedState, createRenderer(variables));
  if (!prepared.ok) return prepared;
  const { request, aliases = [], conditional = false } = prepared.value;
  // Where the request's own links lead is known only now, and the checks must hold there too.
  const linked = withAliases(call, [...observedState.aliases, ...aliases]);
  if (!linked.ok) return lookUpDenied(linked.reason);
  const targets = linked.value;
  const linkDenial =
    targets.length > call.targets.length && denialOfFailedCheck(action, { moment, ...situation, targets });
  if (linkDenial) return fail({ denial: linkDenial, isByCheck: true as const });
  const described = describe(call, variables);
  if (!described.ok) return lookUpDenied(described.reason);
  const sendable = await toSendable(connections, call, observedState, key, prepared.value);
  if (!sendable.ok) return sendable;

  // As with large content, this hash says that the recorded request cannot be sent as it stands.
  const isWhole = sendable.value.request === request || sameJson(sendable.value.request, request);
  const { diff, ...wording } = described.value;
  const translation: Translation = {
    action: reviewedAction(action),
    targets,
    conditional: performerOf(action) === 'executor' && conditional,
    ...recorded,
    ...content.replaceIn({ request, ...wording }),
    diff: isRecordedWhole(diff) ? diff : content.replaceIn(diff),
    ...(!isWhole && {
      boundContent: [...content.hashes, connections.names.hash('request', sendable.value.request)],
    }),
  };
  return ok({ prepared: sendable.value, translation });
}

async function translateNow(
  connections: Connections,
  call: Call,
  key: string,
  replies?: ReplyAccount,
  takeMoment?: TakeMoment,
): Promise<Translated> {
  const observed = await observeFor(connections, call, replies);
  const built = observed.ok
    ? await buildRequest(connections, call, key, observed.value, await takeMoment?.())
    : observed;
  if (built.ok) return built;
  const translation = {
    action: reviewedAction(call.action),
    targets: call.targets,
    ...(observed.ok && observed.value.recorded),
  };
  return fail({ translation, ...built.reason });
}

const translationIn = (translated: Translated): Partial<Translation> =>
  (translated.ok ? translated.value : translated.reason).translation;

/**
 * Observes the target and works out the literal request. The proposer and the executor both call this,
 * so equal results mean that nothing which was shown has moved. The executor passes what was shown.
 */
export async function translateCall(
  connections: Connections,
  call: Call,
  key: string,
  shown?: Translation,
  replies?: ReplyAccount,
  takeMoment?: TakeMoment,
): Promise<Translated> {
  const translated = await translateNow(connections, call, key, replies, takeMoment);
  if (!shown) return translated;
  const older = showsValues(shown, translationIn(translated))
    ? await translateNow(connections.showingValues(), call, key, replies, takeMoment)
    : undefined;
  if (older?.ok === false && older.reason.denial.code === 'observation_failed')
    return fail({ ...older.reason, resolution: {} });
  const translation = inTermsOf(shown, translationIn(translated), older && translationIn(older));
  return translated.ok
    ? ok({ prepared: translated.value.prepared, translation: translation as Translation })
    : fail({ ...translated.reason, translation });
}
