import { join } from 'node:path';
import { lookUp, suggest, type Configuration } from '@countersign/config';
import {
  AGENT_KEY_ID_PREFIX,
  agentKeyStream,
  InputError,
  parseDurationMs,
  TOKENS_END,
} from '@countersign/core';
import type { AgentKeyEvent, TokenEvent } from '@countersign/core';
import { generateKeyPair } from '@countersign/log';
import { randomId, REAL_WORLD } from '@countersign/process';
import type { Log } from './log.ts';
import { presentSealingKey } from './sealing-keys.ts';

/** Registers a key with which an agent signs Kafka requests, and returns its key file. */
export async function createAgentKey(log: Log, { document }: Configuration, agent: string, ttl?: string) {
  if (!lookUp(document.agents, agent)) {
    const hint = suggest(agent, Object.keys(document.agents));
    throw new InputError(`The configuration has no agent ${JSON.stringify(agent)}. ${hint}`);
  }

  const { logId } = log;
  const sealingKey = presentSealingKey(join(log.folder, 'keys'));
  const { privateKey, publicKey } = generateKeyPair();
  const keyId = randomId(REAL_WORLD, AGENT_KEY_ID_PREFIX);
  const expiresAtMs = ttl === undefined ? null : REAL_WORLD.nowMs() + parseDurationMs(ttl);
  const { journal } = log.signer('admin');
  // The key is listed among the tokens first, so that a crash cannot leave a working key that `token revoke` cannot
  // find.
  await journal.record(TOKENS_END, (): TokenEvent[] => [
    { type: 'TokenIssued', data: { tokenId: keyId, name: agent, kind: 'agent', expiresAtMs } },
  ]);
  await journal.record(agentKeyStream(logId, keyId), (): AgentKeyEvent[] => [
    { type: 'AgentKeyRegistered', data: { keyId, agent, publicKey, expiresAtMs } },
  ]);
  return { logId, keyId, agent, privateKey, sealingKey };
}
