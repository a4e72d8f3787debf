import { ANSWERS_TOPIC } from '@countersign/bus';
import { follow } from '../follow.ts';
import type { Abortable, ApiCall, Proposal } from '../types.ts';
import type { SealingSigner } from './key.ts';
import { SealedExchange } from './sealed-exchange.ts';
import type { Channel } from './unsealed.ts';
import { openWire, type WireOptions } from './wire.ts';

export interface SealedChannel extends Channel {
  readonly send: <Reply>(call: ApiCall & Required<Abortable>) => Promise<Reply>;
}

/** Carries the calls of the HTTP API, so that only this process and the proposer can read them. */
export async function openSealed(
  options: WireOptions,
  signer: SealingSigner,
  timeoutMs: number,
): Promise<SealedChannel> {
  const open = new Map<string, SealedExchange>();
  const wire = await openWire(options, signer, ANSWERS_TOPIC, ({ key, value }) => open.get(key)?.hear(value));

  async function send<Reply>(call: ApiCall & Required<Abortable>): Promise<Reply> {
    const exchange = new SealedExchange(signer, call);
    open.set(exchange.receipt, exchange);
    try {
      return (await exchange.ask(wire, timeoutMs, call.signal)) as Reply;
    } finally {
      open.delete(exchange.receipt);
    }
  }

  return {
    send,
    async submit(body, { signal, waitMs, token }) {
      const deadlineMs = performance.now() + waitMs;
      const ask = (call: ApiCall) => send<Proposal>({ ...call, key: body.key, token, signal });
      const first = await ask({ method: 'POST', path: '/v1/proposals', body });
      const latest = first.final || waitMs === 0 ? first : await follow(ask, first, deadlineMs);
      return { ...(latest.successor ?? latest), replayed: first.replayed ?? false };
    },
    close: () => wire.close(),
  };
}
