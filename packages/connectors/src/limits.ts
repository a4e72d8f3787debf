import { FairQueue, Shares } from '@countersign/process';
import type { Call } from './connector.ts';

/**
 * How many calls one agent may have under way on one connection, when it is alone there. Reads and writes each have
 * this many. Agents that hang leave some for the others, so a pool must be able to hold `poolSizeFor` these.
 */
export const CONCURRENT_CALLS = { http: 256, postgres: 10, command: 32 } as const;

export const poolSizeFor = (concurrentCalls: number): number => 2 * concurrentCalls;

/**
 * Makes reads and observations take turns by agent. Writes must not wait here, once their lease has begun: the
 * executor makes them take turns before it starts them.
 */
export function sharingReads(concurrentCalls: number) {
  const queue = new FairQueue();
  const needs = [[new Shares(concurrentCalls), 1]] as const;
  return <Value>({ agent = '', signal, room }: Omit<Call, 'credential'>, read: () => Promise<Value>) =>
    queue.run({ flow: `${room?.stage ?? 'new'} ${agent}`, needs }, read, signal);
}
