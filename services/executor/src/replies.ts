import { variablesFor } from '@countersign/config';
import { undoArgsOf } from '@countersign/containment';
import { answerAsRead, isJsonObject, messageOf } from '@countersign/core';
import type { Answer, Explanation, Json, JsonObject, WriteUpdate, TargetReply } from '@countersign/core';
import { createRenderer, type Scope } from '@countersign/expressions';
import { readReply, replyVariables } from '@countersign/rules';
import type { Job } from './executor.ts';
import { stateAtStartOf } from './moment.ts';

const MAX_QUOTED_LENGTH = 2000;
/** Where APIs and MCP servers say why. */
const REASON_FIELDS = [
  'error',
  'errors',
  'message',
  'code',
  'title',
  'detail',
  'reason',
  'content',
  'isError',
];

/** A reply, with what was observed before the request. Neither is trimmed or redacted, so neither is recorded. */
export interface ReplyContext extends TargetReply {
  readonly observed?: JsonObject;
}

export const variablesAfter = (job: Job, replyContext: ReplyContext, more?: Scope): Scope =>
  variablesFor(
    job.action,
    { ...job.review, observed: replyContext.observed ?? stateAtStartOf(job) },
    { key: job.key, ...replyVariables(replyContext), ...more },
  );

/**
 * The part of a refusal that is recorded. If the action trims its results with `result`, only the fields that give a
 * reason are kept, since the rest may be private.
 */
function reasonIn({ action }: Job, result: Json | undefined): Json | undefined {
  if (action.result === undefined || !isJsonObject(result)) return result;
  return Object.fromEntries(Object.entries(result).filter(([field]) => REASON_FIELDS.includes(field)));
}

/**
 * What is recorded of a reply that reports or promises an effect. The effect has happened regardless, so a template
 * that fails here only adds a warning.
 */
export function describeEffect(
  job: Job,
  replyContext: ReplyContext,
  remarks: readonly string[] = [],
): Explanation {
  const { action, review, connections } = job;
  const variables = variablesAfter(job, replyContext);
  const render = createRenderer(variables);
  const warnings = [...remarks];
  const attempt = <Value>(what: string, work: () => Value): Value | undefined => {
    try {
      return work();
    } catch (error) {
      warnings.push(`${what} could not be worked out: ${messageOf(error)}`);
      return undefined;
    }
  };
  const { result: trim, reference: referenceTemplate } = action;
  const result = trim === undefined ? replyContext.result : attempt('The result', () => render.value(trim));
  const reference = referenceTemplate && attempt('The reference', () => render.text(referenceTemplate));
  const undoArgs = attempt('The undo', () =>
    undoArgsOf(connections, action, review, { variables, isAsRecorded: replyContext.observed === undefined }),
  );
  const effect = {
    result: result ?? null,
    ...(result === undefined && {
      message: 'This ran, but its reply does not fit the action, and was not kept.',
    }),
    ...(reference !== undefined && { reference }),
    ...(undoArgs && { undoArgs }),
    ...(warnings.length > 0 && { warnings }),
  };
  return connections.scrub(effect);
}

function describeOther(job: Job, { outcome, result, http, detail, warnings }: Answer): Explanation {
  // An error page of a server or a gateway may reveal its internals, so it goes in `detail`, which the agent does not
  // see.
  const isErrorPage = outcome === 'unknown' && (http?.status ?? 0) >= 300;
  const quoted = isErrorPage && result != null ? JSON.stringify(job.connections.scrub(result)) : undefined;
  const kept = {
    result: isErrorPage ? undefined : reasonIn(job, result),
    detail: detail ?? quoted?.slice(0, MAX_QUOTED_LENGTH),
    warnings,
  };
  return job.connections.scrub(kept as JsonObject);
}

/** Reads an answer by the action's conditions, and works out what may be recorded of it. */
export function interpretAnswer(
  job: Job,
  received: Answer,
  observed?: JsonObject,
): WriteUpdate & { type: 'answered' } {
  const { connections, action, review } = job;
  const replyContext = { result: received.result, http: received.http, observed };
  const answer = answerAsRead(
    received,
    readReply(action.apply ?? {}, received, () => variablesAfter(job, replyContext)),
    review.request,
  );
  const kept =
    answer.outcome === 'done' || answer.outcome === 'accepted'
      ? describeEffect(job, replyContext, answer.warnings)
      : describeOther(job, answer);
  const { notices, detail } = answer;
  const cause = answer.outcome === 'accepted' &&
    detail !== undefined && { detail: connections.scrub(detail) };
  return {
    type: 'answered',
    answer: answer.outcome === 'done' ? answer : { ...answer, message: connections.scrub(answer.message) },
    kept: Object.assign(kept, notices && { notices: connections.scrub(notices) }, cause),
  };
}
