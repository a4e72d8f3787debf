import type { Json, JsonObject } from '../values/json.ts';

/** What `done_when` and its like see of a reply over HTTP. Names of headers are in lower case. */
export type HttpFacts = {
  readonly status: number;
  readonly headers: Readonly<Record<string, string>>;
};

/** What the target said, where it said anything that can be read. */
export interface TargetReply {
  readonly result?: Json;
  readonly http?: HttpFacts;
}

interface Remarks extends TargetReply {
  /** Something is wrong with this request or its reply. Breakers count these. */
  readonly warnings?: readonly string[];
  /** Worth a person's attention, but nothing is wrong: a deprecation, say. Breakers ignore these. */
  readonly notices?: readonly string[];
  /** The cause in the words of a library or the system. It may name addresses, so only people read it. */
  readonly detail?: string;
}

/**
 * What came of one request. `message` and `result` reach the agent, so the target's own reason for refusing
 * belongs in `result`, and `message` quotes neither addresses nor observed data.
 */
export type Answer = Remarks &
  (
    | { readonly outcome: 'done'; readonly result: Json }
    /** The target has taken the request, and may or may not carry it out. It must not be sent again. */
    | { readonly outcome: 'accepted'; readonly message: string }
    /** The target refused. `stale` is the refusal of a conditional write. */
    | (({ readonly outcome: 'failed'; readonly code: string } | { readonly outcome: 'stale' }) & {
        readonly message: string;
        /** Something on the way may have repeated the request, and an effect of the first could cause this. */
        readonly mayFollowEffect?: true;
      })
    /** It certainly had no effect, and may work later: a rate limit, or a request that never left. */
    | {
        readonly outcome: 'deferred';
        readonly code: string;
        readonly message: string;
        readonly retryAfterMs?: number;
        /** As for a refusal. Never set for a request that did not leave. */
        readonly mayFollowEffect?: true;
      }
    | { readonly outcome: 'unknown'; readonly message: string }
  );

/** What a step's own `done_when` and `failed_when` say of a reply. With `nothing`, the defaults decide. */
export type ConditionsVerdict =
  | { readonly says: 'nothing' | 'done' | 'not_done' | 'failed' }
  | { readonly says: 'unreadable'; readonly cause: string };

/**
 * RFC 9110 lets a proxy repeat GET, PUT and DELETE, and nginx does so by default. Proxies written in Go also
 * repeat a request that has an Idempotency-Key and no body.
 */
export const mayBeRepeated = ({ method, body }: { readonly method?: Json; readonly body?: Json }): boolean =>
  method === 'GET' || method === 'PUT' || method === 'DELETE' || body === undefined;

/** An answer as the step's own conditions read it. What they leave open keeps the connector's verdict. */
export function answerAsRead(answer: Answer, verdict: ConditionsVerdict, request: JsonObject): Answer {
  const { result = null, http, warnings, notices } = answer;
  const reply = { result, http, warnings, notices };
  const looksDone = answer.outcome === 'done';
  switch (verdict.says) {
    case 'nothing':
      return answer;
    case 'done':
      return { outcome: 'done', ...reply };
    case 'failed':
      // A refusal keeps its code, and the configuration's word ends any doubt about a proxy's repeat.
      if (answer.outcome === 'failed' || answer.outcome === 'stale' || answer.outcome === 'deferred')
        return { ...answer, mayFollowEffect: undefined };
      // Here the condition only says how a refusal looks, and "that is done already" looks the same.
      return {
        outcome: 'failed',
        code: 'target_refused',
        message: 'The target refused the request.',
        ...(http && mayBeRepeated(request) && { mayFollowEffect: true }),
        ...reply,
      };
    case 'not_done':
      return looksDone
        ? { outcome: 'accepted', message: 'Its reply does not meet `done_when`.', ...reply }
        : answer;
    case 'unreadable': {
      const message = "The target's reply is not one that the action's conditions can read.";
      return looksDone ? { outcome: 'accepted', message, detail: verdict.cause, ...reply } : answer;
    }
  }
}
