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
        /** A proxy may have sent the request twice, and this refusal may only mean that the first copy worked. */
        readonly mayFollowEffect?: true;
      })
    /** It certainly had no effect, and may work later: a rate limit, or a request that never left. */
    | {
        readonly outcome: 'deferred';
        readonly code: string;
        readonly message: string;
        readonly retryAfterMs?: number;
        /**
         * A proxy may have sent the request twice, and the first copy may have worked. Never set if the request did
         * not leave.
         */
        readonly mayFollowEffect?: true;
      }
    | {
        readonly outcome: 'unknown';
        readonly message: string;
        /** The target has ended the request with an error, and the step says that other writes may then go on. */
        readonly freesTarget?: true;
      }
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

/**
 * Applies a step's `done_when` and `failed_when` to an answer. Where they say nothing, the connector's outcome stays.
 */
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
      // The connector saw a refusal too, so its code stays. `failed_when` also rules out that a proxy's earlier copy
      // worked.
      if (answer.outcome === 'failed' || answer.outcome === 'stale' || answer.outcome === 'deferred')
        return { ...answer, mayFollowEffect: undefined };
      // The reply looked like a success, and `failed_when` only describes how this target refuses. "That is done
      // already", in reply to a proxy's repeat, would look the same.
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
