import {
  ACTIVATIONS,
  activeStops,
  isOperationEventType,
  isoTime,
  isSnapshotTaken,
  lineageOf,
  STOPS,
  stopsBefore,
  TRANSITIONS,
} from '@countersign/core';
import type { Json, JsonObject, Status, Stop, StopEvent } from '@countersign/core';
import { pace } from '@countersign/process';
import * as z from 'zod';
import { detailsOf, factsOf, instantSchema, isProposalMade, streamOfProposal } from './filter.ts';
import { recordedOf } from './recorded.ts';
import { ScratchMap } from './scratch.ts';
import { lacksPayload, type Entry, type Source } from './source.ts';
import type { Report } from './verify/findings.ts';
import { Verification, type VerifyOptions } from './verify/verify.ts';

export const momentSchema = z
  .string()
  .refine(
    (text) => /^\d{1,15}$/.test(text) || instantSchema.safeParse(text).success,
    "must be an event's number, or a time such as 2027-01-31T09:00:00Z.",
  );

interface ReplayOptions extends VerifyOptions {
  /** An event's number or a time. The end of the log, if missing. */
  readonly at?: string;
}

export interface TimelineStep {
  readonly number: number;
  readonly time: string;
  readonly type: string;
  readonly signer: string | undefined;
  /** The proposal's status afterwards. */
  readonly status: Status | undefined;
  readonly data: JsonObject;
  readonly payload?: Json;
  readonly payloadGone?: true;
}

export interface ReplayedProposal {
  readonly id: string;
  readonly status: Status;
  readonly agent: string;
  readonly action: string | null;
  readonly targets: readonly string[] | null;
  readonly updatedAt: string;
}

export interface ReplayedState {
  /** The last event that was replayed. */
  readonly asOf: { readonly number: number; readonly time: string } | null;
  readonly configurationHash: string | null;
  readonly stops: readonly Omit<Stop, 'origin'>[];
  readonly statuses: Partial<Record<Status, number>>;
  readonly verification: Report;
}

const timeOf = ({ event }: Entry) => isoTime(event.timeMs);
const statusAfter = ({ event: { type } }: Entry) =>
  isOperationEventType(type) ? TRANSITIONS[type].to : undefined;

/**
 * The verified events up to `at`. They are always a prefix of the log, even if services' clocks differ. Later events
 * are verified but not returned.
 */
async function* entriesUntil(verification: Verification, at: string | undefined): AsyncGenerator<Entry> {
  const isNumber = at !== undefined && /^\d+$/.test(at);
  const lastNumber = isNumber ? Number(at) : Infinity;
  const lastMs = at === undefined || isNumber ? Infinity : Date.parse(at);
  let isPast = false;
  for await (const entry of verification.soundEntries()) {
    isPast ||= entry.number > lastNumber || entry.event.timeMs > lastMs;
    if (!isPast) yield entry;
  }
}

/** Each event of a proposal's operation. */
export async function* replayOperation(
  source: Source,
  proposalId: string,
  options: ReplayOptions,
): AsyncGenerator<TimelineStep, { verification: Report }> {
  const verification = new Verification(source, options);
  const stream = streamOfProposal(proposalId);
  for await (const entry of entriesUntil(verification, options.at)) {
    const { number, event, payload } = entry;
    if (event.stream !== stream) continue;
    yield {
      ...{
        number,
        time: timeOf(entry),
        type: event.type,
        signer: source.keyring.keys.get(event.keyId)?.signer,
      },
      status: statusAfter(entry),
      data: event.data,
      payload: payload?.value,
      ...(lacksPayload(entry) && { payloadGone: true }),
    };
  }
  return { verification: verification.report() };
}

function advance(proposals: ScratchMap<ReplayedProposal>, entry: Entry, status: Status): void {
  const { proposalId: id, agent, action } = factsOf(entry);
  const known = isProposalMade(entry.event)
    ? { id, agent, action, targets: detailsOf(entry)?.review.targets ?? null }
    : proposals.get(id);
  if (known) proposals.set(id, { ...known, status, updatedAt: timeOf(entry) });
}

/** Every proposal as it stood, oldest first, and then the rest of the state. */
export async function* replayState(
  source: Source,
  options: ReplayOptions,
): AsyncGenerator<ReplayedProposal, ReplayedState> {
  const verification = new Verification(source, options);
  const proposals = new ScratchMap<ReplayedProposal>();
  try {
    let [stops, configurationHash] = [STOPS.kind.initial, null as string | null];
    let last: Entry | undefined;
    for await (const entry of entriesUntil(verification, options.at)) {
      const [{ stream, data }, status] = [entry.event, statusAfter(entry)];
      if (status) advance(proposals, entry, status);
      // A false snapshot is for the verification to report.
      const before = lineageOf(stream) === STOPS.name ? stopsBefore(stops, stream) : undefined;
      if (before && !isSnapshotTaken(entry.event))
        stops = STOPS.kind.evolve(before, recordedOf<StopEvent>(entry));
      if (lineageOf(stream) === ACTIVATIONS.name) configurationHash = data.configurationHash as string;
      last = entry;
    }
    const statuses: ReplayedState['statuses'] = {};
    for (const [, proposal] of proposals.entries()) {
      statuses[proposal.status] = (statuses[proposal.status] ?? 0) + 1;
      yield proposal;
      await pace();
    }
    const asOf = last ? { number: last.number, time: timeOf(last) } : null;
    return {
      asOf,
      configurationHash,
      stops: activeStops(stops).map(({ origin, ...stop }) => stop),
      statuses,
      verification: verification.report(),
    };
  } finally {
    proposals.close();
  }
}
