import { join } from 'node:path';
import { TRANSITIONS } from '@countersign/core';
import { OpenWork } from '@countersign/work';
import { onTestFinished } from 'vitest';

/** A projector on a log, whose bus only lists what it is given. Projectors on one log share the open work's file. */
export function projectorOn(log, batchSize?) {
  const context = log.as('projector');
  const openWork = new OpenWork(join(log.folder, 'work.db'), { ...context, batchSize });
  onTestFinished(() => openWork.close());
  const [published, saved] = [[], new Map()];
  return {
    ...{ ...context, openWork, followers: [openWork], published, busIsDurable: true },
    bus: { publish: async (messages) => void published.push(...messages) },
    cursors: { get: (name) => saved.get(name), save: (name, position) => void saved.set(name, position) },
  };
}

/** Appends events of an operation's first proposal. Each happens at time 0. */
export async function record(log, letter, types) {
  const operationId = letter.repeat(24);
  const data = { proposalId: `${operationId}-1`, expiresAtMs: 900_000, leaseUntilMs: 13_000 };
  for (const type of types)
    await log.append(TRANSITIONS[type].signers[0], { stream: `operation-${operationId}`, type, data });
}
