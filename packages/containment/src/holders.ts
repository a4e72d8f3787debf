import type { Configuration } from '@countersign/config';
import {
  awaitsAgent,
  hasFreedTargets,
  holdStream,
  ifDamaged,
  roundOf,
  statusOfDamagedHolder,
  targetKeysFor,
  unresolvedHolderOf,
} from '@countersign/core';
import type { Holder, PartialReview, Status } from '@countersign/core';
import { loadBystander, type LogReader, type StreamSource } from '@countersign/log';
import type { ServiceContext } from '@countersign/service';

export async function statusOfHolder(
  reader: LogReader,
  holder: Holder,
  source: StreamSource = reader,
): Promise<Status> {
  const { proposal, isDamaged, setAsideAtMs } = await loadBystander(reader, holder.proposalId, source);
  // As far as its hold goes, it has ended.
  if (!isDamaged && proposal && hasFreedTargets(proposal)) return 'failed';
  // It took the target for a start that was never granted. It takes the target anew when its agent asks again.
  if (proposal && awaitsAgent(proposal)) return 'cancelled';
  // It has gone back to people since. After a restore it may have run all the same.
  if (proposal && proposal.status !== 'unknown' && roundOf(proposal) > (holder.round ?? 0))
    return 'cancelled';
  // A holder whose proposal cannot be found counts as `unknown`, since it may have had an effect.
  if (!isDamaged) return proposal?.status ?? 'unknown';
  const wasRestored = (await reader.trust()).restoreIds.length > 0;
  return statusOfDamagedHolder(holder, { isSetAside: setAsideAtMs !== undefined, wasRestored });
}

type Context = Pick<ServiceContext, 'reader' | 'watcher' | 'names'>;

async function readHolders({ reader, watcher, names }: Context, target: string) {
  const source = watcher ?? reader;
  const [targetKey, formerKey] = targetKeysFor(names, target);
  const recorded = await source.load(holdStream(targetKey));
  const holders = recorded.length === 0 && formerKey ? await source.load(holdStream(formerKey)) : recorded;
  return Promise.all(
    holders.map(async (holder) => ({ ...holder, status: await statusOfHolder(reader, holder, source) })),
  );
}

/** Damage is for the executor to meet, which holds the write back and reports it. */
const loadHolders = (context: Context, target: string) =>
  readHolders(context, target).catch(ifDamaged(() => []));

/**
 * The id of the write whose unknown outcome would make the executor deny one that has not started. This is the early
 * check, so that nobody is asked to approve what cannot run. It takes no hold.
 */
export async function findUnresolvedHolder(
  context: Context,
  configuration: Configuration,
  { action, targets = [], conditional = false, plan }: Partial<PartialReview>,
): Promise<string | undefined> {
  const { actions } = configuration;
  if (plan) {
    const holders = plan.steps.map(({ review }) => findUnresolvedHolder(context, configuration, review));
    return (await Promise.all(holders)).find((holder) => holder !== undefined);
  }
  // Neither a read nor a preview ever takes its targets.
  if (!action || action.effect === 'read' || actions.get(action.name)?.preview) return undefined;
  const holders = await Promise.all(targets.map((target) => loadHolders(context, target)));
  return unresolvedHolderOf(holders.flat(), { conditional })?.proposalId;
}
