import { loadConfiguration } from '@countersign/config';
import { setStop } from '@countersign/containment';
import {
  holdAfterRestore,
  holdStream,
  ifDamaged,
  InputError,
  IntegrityError,
  RolledBackError,
  STOPS,
  targetKeysFor,
  TRUST,
} from '@countersign/core';
import type { Proposal, TrustEvent } from '@countersign/core';
import { commandProposal, type Journal } from '@countersign/log';
import { createLogger, randomId, REAL_WORLD } from '@countersign/process';
import { deleteWalDatabase, isServerUrl, requireIntactBackup } from '@countersign/store';
import { describeUndercounts, undercountsOf, type Undercount } from './forgotten-spending.ts';
import { locationOf, withLog, type LocalOptions, type Log } from './log.ts';
import { deleteViews, withOpenWork } from './views.ts';

const REASON =
  'The log was restored from a backup, and has forgotten whatever happened after that was taken.';

interface Restored {
  readonly stopId: string;
  readonly unknown: string[];
  /** Null if the configuration cannot be loaded, which must not keep a log from being restored. */
  readonly undercountingLimits: Undercount[] | null;
}

async function holdTargets(
  { names, reader }: Log,
  journal: Journal,
  { id, details }: Proposal,
): Promise<void> {
  for (const target of details?.review.targets ?? []) {
    const [targetKey, formerKey] = targetKeysFor(names, target);
    const former = formerKey ? await reader.load(holdStream(formerKey)) : [];
    await journal
      .record(holdStream(targetKey), (holders) => holdAfterRestore(holders.length > 0 ? holders : former, id))
      .catch(passOverUntrusted);
  }
}

const faultInStops = ({ reader }: Log) =>
  reader.load(STOPS).then(
    () => undefined,
    ifDamaged(({ fault }) => fault),
  );

/** Nothing acts on a damaged stream, so it need not be marked, and must not keep the rest from being restored. */
function passOverUntrusted(error: unknown): undefined {
  if (!(error instanceof IntegrityError) || error.stream === '' || error.stream === TRUST.name) throw error;
  createLogger('warn').error({ err: error }, 'This stream cannot be trusted, and nothing will act on it.');
  return undefined;
}

/**
 * A backup cannot show that its open writes did not run later. So this stops all writes, and marks every open one
 * `unknown`.
 */
async function markOpenWritesUnknown(
  log: Log,
  reason: string,
): Promise<{ stopId: string; unknown: string[] }> {
  await deleteViews(log);
  // A backup lacks only its newest events. A log with holes in it could have lost a revocation from any time, so it
  // is refused until an operator has accepted them.
  const found = await log.reader.findLoss();
  const loss = found instanceof RolledBackError ? undefined : found;
  const fault = loss?.fault ?? (await faultInStops(log));
  if (fault !== undefined) {
    throw new InputError(
      `This log is no whole backup: ${fault}. Put one in place first, or accept the damage with \`countersign set-aside\`.`,
    );
  }
  const { journal } = log.signer('admin');
  const stopId = await setStop({ journal, world: REAL_WORLD }, { scope: {}, trigger: 'restore', reason });
  const unknown: string[] = [];
  const open = await withOpenWork(log, (openWork) => openWork.all());
  for (const { proposalId } of open.filter(({ status }) => status !== 'unknown')) {
    const found = await commandProposal({ journal }, proposalId, { type: 'MarkUnknownAfterRestore' }).catch(
      passOverUntrusted,
    );
    if (!found?.ok || found.value.proposal.status !== 'unknown') continue;
    await holdTargets(log, journal, found.value.proposal);
    unknown.push(proposalId);
  }
  return { stopId, unknown };
}

export async function restore(options: LocalOptions): Promise<Restored> {
  const location = locationOf(options);
  if (!isServerUrl(location)) requireIntactBackup(location);
  const undercountingLimits = await loadConfiguration(options.config).then(
    ({ document }) => undercountsOf(document.limits, REAL_WORLD.nowMs()),
    () => null,
  );
  const reason = [REASON, ...describeUndercounts(undercountingLimits)].join(' ');
  const run = async (log: Log) => {
    const restored = await markOpenWritesUnknown(log, reason);
    // `LogRestored` lets every host's witness forget what it saw. It comes last, so that an interrupted restore still
    // blocks writes.
    const data = { restoreId: randomId(REAL_WORLD, 'restore') };
    await log.signer('admin').journal.record(TRUST, (): TrustEvent[] => [{ type: 'LogRestored', data }]);
    await log.reader.store.acceptRollback?.();
    // This host's witness file may be damaged, so it is deleted.
    deleteWalDatabase(log.witnessFile);
    return restored;
  };
  const restored = await withLog(options, run, 'restore');
  // The new witness begins now, in case the backup is put back again before the next start.
  await withLog(options, async ({ reader }) => reader.witness?.catchUp());
  return { ...restored, undercountingLimits };
}
