import {
  findEntry,
  originIdOf,
  passOverDamage,
  reachesBackTo,
  STANDING,
  standingApprovalOf,
  standingKeyOf,
  standingUsesStream,
  STOPS,
  stopsSince,
  TOKENS,
} from '@countersign/core';
import type { StandingRecord, Stops } from '@countersign/core';
import { loadProposal, type StreamSource } from './proposals.ts';
import type { LogReader } from './reader.ts';

/** The stops, with every one that was lifted after an approval. */
export async function loadStopsSince(source: StreamSource, approvedAtRevision: number): Promise<Stops> {
  const recent = await source.load(STOPS);
  return reachesBackTo(recent, approvedAtRevision) ? recent : source.load(stopsSince(approvedAtRevision));
}

async function loadRecord(source: StreamSource, standingId: string): Promise<StandingRecord | undefined> {
  const origin = (await loadProposal(source, originIdOf(standingId)))?.proposal;
  const standing = origin && standingApprovalOf(origin);
  if (!origin?.approval || !standing) return undefined;
  const [register, uses, stops, tokens] = await Promise.all([
    source.load(STANDING),
    source.load(standingUsesStream(standingId)),
    loadStopsSince(source, origin.approval.stopsRevision),
    source.load(TOKENS),
  ]);
  const entry = findEntry(register, { standingId, key: standingKeyOf(origin.facts) });
  return { ...standing, entry, uses, stops, tokens };
}

/** Undefined if there is none, or if a stream that it rests on is damaged. People are then asked. */
export async function loadStanding(
  reader: LogReader,
  standingId: string,
  source: StreamSource = reader,
): Promise<StandingRecord | undefined> {
  // A successor would count its uses from zero.
  if (reader.setAside.has(standingUsesStream(standingId).name)) return undefined;
  return loadRecord(source, standingId).catch(passOverDamage);
}
