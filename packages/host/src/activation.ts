import type { Configuration } from '@countersign/config';
import { carryOverFirstReleaseLimits, setStop } from '@countersign/containment';
import { ACTIVATIONS, activeStops, sameJson, scopesAfterRenaming, STOPS } from '@countersign/core';
import type { ActivationEvent, ConfiguredNames } from '@countersign/core';
import type { Journal, LogReader } from '@countersign/log';
import { REAL_WORLD } from '@countersign/process';
import { activate } from '@countersign/service';
import { withKeyedHashes } from './activating/keyed-hashes.ts';
import {
  activatorOf,
  lastActivation,
  recordChange,
  type AdminLog,
  type Statement,
} from './activating/record.ts';

export { explainLastActivation, recordImpact } from './activating/record.ts';

/**
 * Copies each active stop to the names that may have replaced those in its scope. This runs before the activation, so
 * that no write can run under a new name in between.
 */
async function carryStopsOver(reader: LogReader, journal: Journal, names: ConfiguredNames): Promise<void> {
  const active = activeStops(await reader.load(STOPS));
  if (active.length === 0) return;
  const [last] = await reader.latest(ACTIVATIONS, 1);
  const before = (last?.data as ActivationEvent['data'] | undefined)?.names ?? names;
  for (const { stopId, scope: stopped, by, trigger } of active) {
    for (const scope of scopesAfterRenaming(stopped, before, names)) {
      if (active.some((stop) => sameJson(stop.scope, scope))) continue;
      const reason = `What ${stopId} stops may have been given this name.`;
      await setStop(
        { journal, world: REAL_WORLD },
        { scope, reason, by: by ?? undefined, trigger: trigger ?? undefined },
      );
    }
  }
}

export interface Activated {
  /** With its hashes as the log has them. */
  readonly active: Configuration;
  /** Missing if the configuration was active already. */
  readonly recordId?: string;
  /** No configuration was active before, so there is no past to compare it with. */
  readonly isFirst: boolean;
}

/** Makes a configuration the active one, without letting a renaming lift a stop or empty a limit. */
export async function activateKeepingStops(
  log: AdminLog,
  loaded: Configuration,
  statement: Statement,
): Promise<Activated> {
  const { reader, journal } = log;
  const next = await withKeyedHashes(loaded, log.names);
  const { agents, actions, connections } = next.document;
  const names = {
    agent: Object.keys(agents),
    action: Object.keys(actions),
    connection: Object.keys(connections),
  };
  for (;;) {
    const previous = await lastActivation(reader);
    const replaces = previous?.data.configurationHash;
    const recordId = replaces === next.hash ? undefined : await recordChange(log, previous, next, statement);
    await carryOverFirstReleaseLimits({ reader, journal, world: REAL_WORLD }, next);
    await carryStopsOver(reader, journal, names);
    if (recordId === undefined) return { active: next, isFirst: false };
    const origin = { by: activatorOf(statement), occasion: statement.occasion, recordId };
    // If another activation came in between, the comparison is with the wrong text, and is made again.
    if (await activate(journal, next, { names, origin }, (activeHash) => activeHash === replaces))
      return { active: next, recordId, isFirst: !previous };
  }
}
