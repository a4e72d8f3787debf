import type { Configuration } from '@countersign/config';
import {
  allEntriesIn,
  describeCoverage,
  hasGiven,
  isOpenAt,
  isoTime,
  STANDING,
  standingExpiryOf,
  usesLeftOf,
  writeOf,
} from '@countersign/core';
import type { StandingState, Voter } from '@countersign/core';
import { loadStanding, type LogReader, type StreamSource } from '@countersign/log';
import type { World } from '@countersign/process';
import { lapseUnder, rulesMetUnder, standingStateOf } from '@countersign/rules';

interface Reading {
  readonly reader: LogReader;
  readonly watcher: StreamSource;
  readonly world: World;
}

/** Each standing approval that has neither expired nor been recorded as ended, latest to expire first. */
export async function* listedStanding(
  { reader, watcher, world }: Reading,
  configuration: Configuration,
): AsyncGenerator<StandingState> {
  const entries = allEntriesIn(await watcher.load(STANDING)).filter((entry) =>
    isOpenAt(entry, world.nowMs()),
  );
  for (const { standingId } of entries.sort((left, right) => right.untilMs - left.untilMs)) {
    const record = await loadStanding(reader, standingId, watcher);
    if (record) yield standingStateOf(record, configuration, world.nowMs());
  }
}

/** The active ones that this person may see. A customer sees only those that they gave. */
export async function* activeStanding(
  reading: Reading,
  configuration: Configuration,
  viewer: Voter,
): AsyncGenerator<StandingState> {
  for await (const state of listedStanding(reading, configuration)) {
    const isVisible = viewer.handoffId === null || hasGiven(viewer, state.origin);
    if (isVisible && !lapseUnder(configuration, state)) yield state;
  }
}

/** What a customer sees of a standing approval that they gave. */
export function outlineStanding(state: StandingState) {
  const { id, origin, givers, uses } = state;
  return {
    id,
    proposalId: origin.id,
    action: origin.facts.action ?? '',
    summary: origin.details?.review.summary ?? '',
    givenBy: givers.map(({ name }) => name),
    givenAt: isoTime(origin.approval?.timeMs ?? 0),
    expiresAt: isoTime(standingExpiryOf(state)),
    used: uses.count,
    usesLeft: usesLeftOf(state) ?? null,
  };
}

/** What staff see. */
export function viewStanding(configuration: Configuration, state: StandingState) {
  const { origin, votes, uses } = state;
  const { agent, context = {} } = origin.details?.review ?? {};
  const rules = rulesMetUnder(configuration, state);
  const terms = votes.map(({ voter, standingTerms }) => ({ by: voter.name, ...standingTerms }));
  return {
    ...outlineStanding(state),
    agent: origin.facts.agent,
    onBehalfOf: agent?.onBehalfOf ?? null,
    context,
    rules: rules.map(({ rule }) => rule),
    covers: describeCoverage(writeOf(origin), rules, terms),
    terms,
    usedBy: uses.latest.toReversed(),
  };
}
