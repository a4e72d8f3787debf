import type {
  Difference,
  Fault,
  ReplayedProposal,
  ReplayedState,
  Report,
  Simulation,
  TimelineStep,
} from '@countersign/audit';
import { isJsonArray, isJsonObject, isoTime, type Json } from '@countersign/core';
import { describeScope } from '../commands/stops.ts';
import type { Origin } from './origin.ts';
import type { Wording } from './output.ts';

export const countOf = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

function describeFault({ number, line, stream, revision, message }: Fault): string {
  const parts = Object.entries({ event: number, line, stream, revision }).filter(
    ([, value]) => value !== undefined,
  );
  return `FAULT at ${parts.map((part) => part.join(' ')).join(', ')}: ${message}`;
}

function describeSetAside({
  number,
  time,
  stream,
  successor,
  missingRows = 0,
  reason,
}: Report['setAside'][number]): string {
  const what = stream ?? countOf(missingRows, 'missing row');
  return `Set aside with the admin key at event ${number}, ${time}: ${what}${successor ? `, which goes on as ${successor}` : ''}. Reason: ${JSON.stringify(reason)}`;
}

function describeFaults({ faults, faultCount, damagedStreams, setAside }: Report): string[] {
  const more = faultCount - faults.length;
  return [
    ...faults.map(describeFault),
    ...(more > 0 ? [`And ${countOf(more, 'more fault')}.`] : []),
    ...damagedStreams.map((stream) => `Damaged stream: ${stream}`),
    ...setAside.map(describeSetAside),
  ];
}

const describeKeys = ({ keysFingerprint }: Report, { keysFile }: Origin) =>
  keysFile === null
    ? `Had no keys to trust. Those inside the export have the fingerprint ${keysFingerprint}.`
    : `Trusted the keys in ${keysFile}, fingerprint ${keysFingerprint}.`;

export function describeReport(report: Report, origin: Origin): string[] {
  const { ok, events, streams, checkpoints, effects, erasures, erasedPayloads, faultCount, unchecked } =
    report;
  const counted = `${countOf(events, 'event')} in ${countOf(streams, 'stream')}, ${countOf(checkpoints, 'checkpoint')}, ${countOf(effects, 'effect')}`;
  return [
    `Read ${origin.read}: ${counted}.`,
    describeKeys(report, origin),
    ...(erasures > 0
      ? [`${countOf(erasures, 'recorded erasure')} removed ${countOf(erasedPayloads, 'payload')}.`]
      : []),
    ...unchecked.map(({ message }) => `Not checked: ${message}`),
    ...describeFaults(report),
    ok ? 'Verified.' : `Verification failed, with ${countOf(faultCount, 'fault')}.`,
  ];
}

/** The warnings about verification that `replay` and `simulate` add to their output. */
const describeCaveats = (report: Report, origin: Origin): string[] => [
  ...(origin.keysFile === null ? [describeKeys(report, origin)] : []),
  ...(report.ok ? [] : [...describeFaults(report), 'Verification failed, so the above may be incomplete.']),
];

const fieldOf = (value: Json | undefined, key: string) => (isJsonObject(value) ? value[key] : undefined);

function describeStep({ number, time, type, data, payload, payloadGone }: TimelineStep): string {
  const { proposalId, agent, action, rules, by, code, stopId, attempt, erased, cause, supersededBy } = data;
  const moment = data.moment ?? fieldOf(payload, 'moment');
  const nowMs = fieldOf(moment, 'nowMs');
  const listOf = (value: Json | undefined) => (isJsonArray(value) && value.length === 0 ? 'none' : value);
  const named = {
    agent,
    action,
    rules,
    by: by ?? fieldOf(data.voter, 'name'),
    code,
    stop: stopId,
    attempt,
    erased,
    cause,
    successor: supersededBy,
    reference: fieldOf(payload, 'reference'),
    now: typeof nowMs === 'number' && isoTime(nowMs),
    earlier: listOf(fieldOf(moment, 'earlier')),
    'in doubt': fieldOf(moment, 'inDoubt'),
    'state at the write': fieldOf(payload, 'observed'),
  };
  const said = [
    fieldOf(fieldOf(payload, 'review'), 'summary'),
    fieldOf(payload, 'comment'),
    fieldOf(payload, 'message'),
  ];
  const wordsOf = (value: Json) =>
    [value].flat().map((part) => (typeof part === 'string' ? part : JSON.stringify(part)));
  const facts = [
    ...Object.entries(named).flatMap(([name, value]) =>
      value ? `${name} ${wordsOf(value).join(' and ')}` : [],
    ),
    ...said.flatMap((text) => (text ? JSON.stringify(text) : [])),
    ...(payloadGone ? ['private part gone'] : []),
  ];
  const columns = [
    String(number).padStart(7),
    time,
    ...wordsOf(proposalId ?? ''),
    type.padEnd(20),
    facts.join(', '),
  ];
  return columns.join('  ').trimEnd();
}

export const timelineWording = (origin: Origin): Wording<TimelineStep, { verification: Report }> => ({
  item: describeStep,
  summary: ({ verification }) => describeCaveats(verification, origin),
});

export const stateWording = (origin: Origin): Wording<ReplayedProposal, ReplayedState> => ({
  item: ({ id, status, agent, action, targets }) =>
    [id, status.padEnd(10), agent, action ?? '-', targets?.join(', ') ?? '-'].join('  '),
  summary: ({ asOf, configurationHash, stops, statuses, verification }) => [
    asOf ? `As of event ${asOf.number}, ${asOf.time}:` : 'Nothing had been recorded by then.',
    `Proposals: ${
      Object.entries(statuses)
        .map(([status, count]) => `${count} ${status}`)
        .join(', ') || 'none'
    }`,
    `Configuration: ${configurationHash ?? 'none'}`,
    ...stops.map(
      ({ stopId, scope, lacksTarget, by, trigger }) =>
        `Stopped: ${describeScope(scope)}${lacksTarget ? ', on a target that is not here' : ''}, by ${by ?? trigger ?? ''} (${stopId})`,
    ),
    ...(stops.length === 0 ? ['No stop was active.'] : []),
    ...describeCaveats(verification, origin),
  ],
});

const describeRuling = ({ decision, code, asks = [], rules = [] }: Difference['was']) =>
  [decision, code, asks.join(' and '), rules.length > 0 && `[${rules.join(', ')}]`].filter(Boolean).join(' ');

export const simulationWording = (origin: Origin): Wording<Difference, Simulation> => ({
  item(difference) {
    const { id, agent, action, was } = difference;
    const then = difference.would
      ? `would ${describeRuling(difference.would)}`
      : `cannot judge: ${difference.unjudged}`;
    return `${id}  ${agent}  ${action ?? '-'}  ${difference.atWrite ? `at its write, ${difference.atWrite}, ` : ''}was ${describeRuling(was)}; ${then}`;
  },
  summary: ({ changed, unchanged, unjudged, assumed, verification }) => [
    `Of ${countOf(changed + unchanged + unjudged, 'decision')}, ${changed} would change and ${unjudged} cannot be judged. Breakers are not simulated.`,
    ...(assumed > 0
      ? [`For ${assumed} the action has changed, and its look-ups are assumed to give what was recorded.`]
      : []),
    ...describeCaveats(verification, origin),
  ],
});
