import {
  ACTIVATIONS,
  canonicalTarget,
  ifDamaged,
  lineageOf,
  matchesPattern,
  ok,
  operationIdOf,
  operationStream,
  PASSKEYS,
  STOPS,
  TRUST,
} from '@countersign/core';
import type { ProposalDetails, ProposalFacts, SignedEvent, StoredEvent } from '@countersign/core';
import type { LogReader } from '@countersign/log';
import type { EventStore } from '@countersign/store';
import * as z from 'zod';
import { ScratchMap } from './scratch.ts';
import { readLog, type ReadEntry, type ReadOptions, type Source } from './source.ts';

export const instantSchema = z.union([z.iso.datetime({ offset: true }), z.iso.date()], {
  error: 'must be a time such as 2027-01-31T09:00:00Z, or a date.',
});

export const filterSchema = z.strictObject({
  proposal: z
    .string()
    .refine((id) => operationIdOf(id) !== undefined, 'must be the id of a proposal.')
    .optional(),
  agent: z.string().optional(),
  action: z.string().optional(),
  target: z.string().max(1024).optional().describe('A name or a pattern.'),
  since: instantSchema.optional(),
  until: instantSchema.optional(),
});

/** Chooses whole operations: those with a proposal that matches every field given. */
export type Filter = z.output<typeof filterSchema>;

/**
 * A filtered log always keeps these streams, so that a verifier can tell which stops, configuration, keys and passkeys
 * were in force.
 */
const ALWAYS_KEPT = [STOPS.name, ACTIVATIONS.name, TRUST.name, PASSKEYS.name];

const isFiltering = (filter: Filter): boolean =>
  Object.values<unknown>(filter).some((value) => value !== undefined);

export const isProposalMade = ({ type }: SignedEvent): boolean => type === 'ProposalMade';

export const factsOf = ({ event }: StoredEvent) => event.data as unknown as ProposalFacts;

export const detailsOf = ({ payload }: StoredEvent) => payload?.value as ProposalDetails | undefined;

/** A proposal's action, and those of its steps if it is a plan. */
export const actionsOf = ({ action, plan }: ProposalFacts) => [action, ...(plan?.actions ?? [])];

export const hasTarget = (made: StoredEvent, pattern: string): boolean =>
  (detailsOf(made)?.review.targets ?? []).some((target) => matchesPattern(canonicalTarget(pattern), target));

export function matchesFilter(
  { proposal, agent, action, target, since, until }: Filter,
  made: StoredEvent,
): boolean {
  const facts = factsOf(made);
  return (
    (proposal === undefined || facts.proposalId === proposal) &&
    (agent === undefined || facts.agent === agent) &&
    (action === undefined || actionsOf(facts).includes(action)) &&
    (target === undefined || hasTarget(made, target)) &&
    (since === undefined || made.event.timeMs >= Date.parse(since)) &&
    (until === undefined || made.event.timeMs <= Date.parse(until))
  );
}

export const streamOfProposal = (proposalId: string): string =>
  operationStream(operationIdOf(proposalId) ?? '').name;

/** A damaged operation is chosen whatever else the filter asks, since what is left of it is evidence. */
const readOperation = (store: EventStore, stream: string, chosen: ScratchMap<true>) =>
  store.read(stream).then(
    (events) => events.map(ok),
    ifDamaged(() => {
      chosen.set(stream, true);
      return [];
    }),
  );

async function* readFiltered(
  store: EventStore,
  filter: Filter,
  readOptions: ReadOptions,
): AsyncGenerator<ReadEntry> {
  const chosen = new ScratchMap<true>();
  try {
    // A first pass, since the proposal that matches need not be its operation's first.
    const candidates =
      filter.proposal === undefined
        ? readLog(store, { ...readOptions, wants: isProposalMade, payloads: filter.target !== undefined })
        : await readOperation(store, streamOfProposal(filter.proposal), chosen);
    for await (const made of candidates) {
      if (made.ok && isProposalMade(made.value.event) && matchesFilter(filter, made.value))
        chosen.set(made.value.event.stream, true);
    }
    const wants = ({ stream }: SignedEvent) =>
      ALWAYS_KEPT.includes(lineageOf(stream)) || chosen.get(stream) === true;
    yield* readLog(store, { ...readOptions, wants });
  } finally {
    chosen.close();
  }
}

export interface Selection extends Omit<ReadOptions, 'wants' | 'payloads'> {
  readonly filter?: Filter;
  readonly payloads?: boolean;
}

export function sourceOfLog(reader: LogReader, selection: Selection = {}): Source {
  const { store, keyring } = reader;
  const { filter = {}, payloads = true } = selection;
  const readOptions = { ...selection, payloads };
  const isWhole = !isFiltering(filter);
  const entries = isWhole ? readLog(store, readOptions) : readFiltered(store, filter, readOptions);
  return { keyring, isWhole, hasPayloads: payloads, entries, findLosses: () => reader.findEveryLoss() };
}
