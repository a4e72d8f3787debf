import { findProposal, ifDamaged, weightOf, type Status } from '@countersign/core';
import { asItStands, loadProposal, type LoadedProposal, type LogReader } from '@countersign/log';
import { pace } from '@countersign/process';
import type { Page, ProposalQuery, Search } from './port.ts';

interface Reading {
  readonly reader: LogReader;
}

export interface Listed<Item> {
  readonly items: Item[];
  /** Proposals whose streams are damaged, so that they neither fail the whole list nor vanish from it. */
  readonly untrusted: string[];
}

/** Gives what is kept of a proposal, or undefined to leave it out. */
type Picker<Item> = (found: LoadedProposal) => Item | undefined | Promise<Item | undefined>;

/**
 * Loads the proposals that a search found, one at a time, since any of them may be large. It stops once those that it
 * has read weigh more than `maxWeight`. `readCount` says how many of the ids it got through.
 */
export async function loadListed<Item>(
  { reader }: Reading,
  ids: readonly string[],
  pick: Picker<Item>,
  maxWeight = Infinity,
  load = loadProposal,
): Promise<Listed<Item> & { readonly readCount: number }> {
  const listed: Listed<Item> = { items: [], untrusted: [] };
  let [readCount, weight] = [0, 0];
  for (const id of ids) {
    if (weight > maxWeight) break;
    await pace();
    readCount++;
    const found = await load(reader, id).catch(ifDamaged(() => void listed.untrusted.push(id)));
    if (!found) continue;
    if (maxWeight !== Infinity) weight += weightOf(found.operation);
    const item = await pick(found);
    if (item !== undefined) listed.items.push(item);
  }
  return { ...listed, readCount };
}

const loadAsShown: typeof loadProposal = async (reader, id) => {
  const found = await loadProposal(reader, id);
  return found && asItStands(reader, found);
};

/** The index may be behind the stream. It also holds an ended plan's own status, whatever its steps have learnt since. */
const hasStatusAmong = (statuses: readonly Status[], { operation, proposal }: LoadedProposal) =>
  [proposal, findProposal(operation, proposal.id)].some((one) => one && statuses.includes(one.status));

/** One page of what the index holds. It ends early, with a cursor, once its proposals weigh more than `maxWeight`. */
export async function loadPage<Item>(
  context: Reading & { readonly search: Search },
  query: ProposalQuery,
  pick: Picker<Item>,
  maxWeight: number,
): Promise<Listed<Item> & Pick<Page, 'next' | 'isComplete'>> {
  const { ids, next, cursorAfter, isComplete } = await context.search.find({
    ...query,
    acceptsPartial: true,
  });
  const { readCount, ...listed } = await loadListed(
    context,
    ids,
    (found) => (!query.statuses || hasStatusAmong(query.statuses, found) ? pick(found) : undefined),
    maxWeight,
    query.asShown ? loadAsShown : loadProposal,
  );
  return { ...listed, isComplete, next: readCount < ids.length ? cursorAfter(readCount - 1) : next };
}
