import { messageOf } from '@countersign/core';
import { pause } from '@countersign/process';
import { askForLeader } from './gossip.ts';
import { NoLeaderError } from './refusals.ts';
import { nameOf, type Endpoint, type TlsFiles } from './transport.ts';

const ASKING_PAUSE_MS = 100;

/**
 * Finds the node that itself says it is the leader. The others go on naming a frozen leader until they have elected a
 * new one, so their word is only a hint. All nodes are asked at once, and a silent one delays nothing.
 */
export async function findLeader(
  seeds: readonly Endpoint[],
  tls: TlsFiles | undefined,
  timeoutMs: number,
  closed: AbortSignal,
): Promise<Endpoint> {
  const searching = new AbortController();
  const { signal } = searching;
  const end = () => searching.abort();
  const isOver = () => signal.aborted;
  const beingAsked = new Set<string>();
  const reports = new Map<string, string>();
  let found: Endpoint | undefined;

  async function keepAsking(endpoint: Endpoint): Promise<void> {
    const name = nameOf(endpoint);
    if (beingAsked.has(name) || isOver()) return;
    beingAsked.add(name);
    if (!reports.has(name)) reports.set(name, 'no answer');
    try {
      do {
        const leader = await askForLeader(endpoint, tls, signal);
        reports.set(name, leader ? `it names ${nameOf(leader)}` : 'it knows no leader');
        if (leader && nameOf(leader) === name) {
          found = leader;
          end();
          return;
        }
        if (leader) void keepAsking(leader);
        await pause(ASKING_PAUSE_MS, signal);
      } while (!isOver());
    } catch (error) {
      if (!isOver()) reports.set(name, messageOf(error));
    } finally {
      beingAsked.delete(name);
      if (beingAsked.size === 0) end();
    }
  }

  closed.addEventListener('abort', end);
  for (const seed of seeds) void keepAsking(seed);
  await pause(timeoutMs, signal);
  end();
  closed.removeEventListener('abort', end);
  if (found) return found;
  throw new NoLeaderError(reports);
}
