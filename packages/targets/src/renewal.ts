import type { Answer, Call, Connector, CredentialUse, Send } from '@countersign/connectors';
import type { JsonObject } from '@countersign/core';
import { LRUCache } from 'lru-cache';
import type { Credential } from './credential.ts';

const MAX_REMEMBERED_WRITES = 10_000;

export interface Renewals {
  readonly credentials: Readonly<Record<CredentialUse, Credential | undefined>>;
  /** How many tokens the connection's target has refused so far. */
  readonly refusals: () => number;
}

const isUnauthorised = (answer: Answer): answer is Answer & { outcome: 'failed'; code: string } =>
  answer.outcome === 'failed' && answer.code === 'target_unauthorized' && !answer.mayFollowEffect;

/**
 * Gives a call another chance if its credential was refused, and a newer one is to be had. What only reads is asked
 * again at once. A write is never sent again from here: it is `deferred`, so its next attempt passes every check of
 * the executor's and has a lease of its own.
 */
export function withRenewal(connector: Connector, { credentials, refusals }: Renewals): Connector {
  const deferredKeys = new LRUCache<string, true>({ max: MAX_REMEMBERED_WRITES });

  async function reading<Given extends Call, Value>(
    call: Given,
    ask: (call: Given) => Value | Promise<Value>,
    hasFailed: (value: Value) => boolean,
  ): Promise<Value> {
    const before = refusals();
    const isWorthRepeating = () =>
      !call.signal.aborted && (refusals() > before || credentials.read?.hasReplaced(call.credential));
    try {
      const value = await ask(call);
      if (!hasFailed(value) || !isWorthRepeating()) return value;
    } catch (error) {
      if (!isWorthRepeating()) throw error;
    }
    return ask({ ...call, credential: credentials.read?.current() });
  }

  async function write(request: JsonObject, send: Send): Promise<Answer> {
    const before = refusals();
    const answer = await connector.apply(request, send);
    if (!isUnauthorised(answer)) return answer;
    // If a second token is refused too, the fault is not the token's age.
    const hasNewToken = refusals() > before && !deferredKeys.has(send.key);
    if (!hasNewToken && !credentials.write?.hasReplaced(send.credential)) return answer;
    deferredKeys.set(send.key, true);
    return { ...answer, outcome: 'deferred', message: `${answer.message} Its credential is being renewed.` };
  }

  return {
    prepare: (step, context) =>
      reading(
        context,
        (call) => connector.prepare(step, call),
        () => false,
      ),
    observe: (request, call) =>
      reading(
        call,
        (next) => connector.observe(request, next),
        ({ problem }) => problem !== undefined,
      ),
    apply: (request, send) =>
      send.writes
        ? write(request, send)
        : reading(send, (next) => connector.apply(request, next), isUnauthorised),
    confirm: connector.confirm?.bind(connector),
    close: () => connector.close(),
  };
}
