import { expressionOf } from '@countersign/config';
import { isJsonObject, type Answer, type ConditionsVerdict, type TargetReply } from '@countersign/core';
import { ExpressionError, type Scope } from '@countersign/expressions';

interface Conditions {
  readonly done_when?: string;
  readonly failed_when?: string;
}

export const replyVariables = ({ result = null, http }: TargetReply): Scope => ({ result, ...http });

/**
 * A condition that does not name `status` is asked about a 2xx only, so that `has(result.error)` cannot take a
 * gateway's 502 for a refusal.
 */
export const isAskedOf = (source: string, { http }: TargetReply): boolean =>
  !http || http.status < 300 || expressionOf(source).references.some(([name]) => name === 'status');

/** The fields by which an MCP tool, a program and PostgreSQL report an error, as `status` does over HTTP. */
const ERROR_FIELDS = ['isError', 'exit_code', 'sqlstate'];

const readsResultField = (source: string, field: string) =>
  expressionOf(source).references.some(([name, inner]) => name === 'result' && inner === field);

function isBlindToError(source: string, { outcome, result, http }: ReplyWithOutcome): boolean {
  if (http || outcome === undefined || outcome === 'done' || !isJsonObject(result)) return false;
  const field = ERROR_FIELDS.find((name) => Object.hasOwn(result, name));
  return field !== undefined && !readsResultField(source, field);
}

type ReplyWithOutcome = TargetReply & Partial<Pick<Answer, 'outcome'>>;

/** What a step's `done_when` and `failed_when` make of a reply. `variables` must hold its `replyVariables`. */
export function readReply(
  step: Conditions,
  reply: ReplyWithOutcome,
  variables: () => Scope,
): ConditionsVerdict {
  const holds = (source: string | undefined): boolean | undefined => {
    if (source === undefined || reply.result === undefined) return undefined;
    const isAsked = isAskedOf(source, reply) && !isBlindToError(source, reply);
    try {
      return isAsked ? expressionOf(source).test(variables()) : undefined;
    } catch (error) {
      // A successful reply has none of the error fields, so a condition that throws for lack of one says nothing
      // about it.
      const isAboutErrors = ERROR_FIELDS.some(
        (field) =>
          readsResultField(source, field) &&
          !(isJsonObject(reply.result) && Object.hasOwn(reply.result, field)),
      );
      if (error instanceof ExpressionError && reply.outcome === 'done' && !reply.http && isAboutErrors)
        return undefined;
      throw error;
    }
  };
  try {
    if (holds(step.failed_when)) return { says: 'failed' };
    const isDone = holds(step.done_when);
    return { says: isDone === undefined ? 'nothing' : isDone ? 'done' : 'not_done' };
  } catch (error) {
    if (!(error instanceof ExpressionError)) throw error;
    return { says: 'unreadable', cause: error.message };
  }
}
