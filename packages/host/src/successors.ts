// What a stream's successor must hold before anything reads it, so that it permits no more than the lost one might have.
import {
  credentialsBehind,
  holdAfterRestore,
  HOLDS,
  ifDamaged,
  isFinal,
  isJsonArray,
  isOperationEventType,
  isStarted,
  lineageOf,
  nextInLineage,
  signInStream,
  TOKENS,
  TRANSITIONS,
} from '@countersign/core';
import type { TokenEvent } from '@countersign/core';
import { allEventsIn, loadProposal, type Journal, type LogReader } from '@countersign/log';
import type { EventStore } from '@countersign/store';

/** Well within what one event may hold. */
const REVOKED_AT_ONCE = 4000;

async function isUnused(store: EventStore, stream: string): Promise<boolean> {
  if ((await store.findDeletedStreams?.([stream]))?.has(stream)) return false;
  return store.readLast(stream).then(
    (last) => last === undefined,
    ifDamaged(() => false),
  );
}

/** A name is passed over if an interrupted run, or whoever did the damage, has used it. */
export async function chooseSuccessor(store: EventStore, stream: string): Promise<string> {
  const next = nextInLineage(stream);
  return (await isUnused(store, next)) ? next : chooseSuccessor(store, next);
}

/**
 * Revokes, in the stream `tokens`, what earlier proposals, votes and sessions rest on. With `signIns`, only that of the
 * person whose stream this is.
 */
export async function revokeEarlierCredentials(
  { store, keyring }: LogReader,
  journal: Journal,
  { tokens, signIns }: { readonly tokens: string; readonly signIns?: string },
): Promise<void> {
  const isOwn = (person: string | undefined) =>
    signIns === undefined ||
    (person !== undefined && signInStream(keyring.logId, person).name === lineageOf(signIns));
  const found = new Set<string>();
  for await (const event of allEventsIn(store))
    for (const { tokenId, person } of credentialsBehind(event)) if (isOwn(person)) found.add(tokenId);
  const ids = [...found];
  while (ids.length > 0) {
    const data = { tokenIds: ids.splice(0, REVOKED_AT_ONCE) };
    await journal.record({ ...TOKENS, name: tokens }, (): TokenEvent[] => [{ type: 'TokensRevoked', data }]);
  }
}

const mayBeInFlight = (reader: LogReader, proposalId: string): Promise<boolean> =>
  loadProposal(reader, proposalId).then(
    (found) => found !== undefined && isStarted(found.proposal.status),
    ifDamaged(() => true),
  );

/** Gives a target back to the writes that have started on it and have not ended. */
export async function restoreHolders(reader: LogReader, journal: Journal, successor: string): Promise<void> {
  const targetKey = lineageOf(successor).slice(HOLDS.name.length + 1);
  const open = new Set<string>();
  for await (const { type, data } of allEventsIn(reader.store)) {
    const { proposalId, targetKeys } = data;
    if (typeof proposalId !== 'string' || !isOperationEventType(type)) continue;
    if (isJsonArray(targetKeys) && targetKeys.includes(targetKey)) open.add(proposalId);
    if (isFinal(TRANSITIONS[type].to)) open.delete(proposalId);
  }
  for (const proposalId of open)
    if (await mayBeInFlight(reader, proposalId))
      await journal.record({ kind: HOLDS, name: successor }, (holders) =>
        holdAfterRestore(holders, proposalId),
      );
}
