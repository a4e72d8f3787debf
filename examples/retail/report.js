// Counts what became of replayed calls.
import { isWrite } from './conversations.js';

function countBy(steps, nameOf) {
  const counts = {};
  for (const step of steps) counts[nameOf(step)] = (counts[nameOf(step)] ?? 0) + 1;
  return counts;
}

const tally = (steps) => ({ total: steps.length, ...countBy(steps, ({ proposal }) => proposal.status) });
const isRefused = ({ proposal }) => proposal.final && proposal.outcome === 'none';

/** Each call's result, with the name of its conversation. */
export const resultsOf = (played) =>
  played.flatMap(({ name, results }) => results.map((result) => ({ conversation: name, ...result })));

export function summarise(played) {
  const requests = played.flatMap((conversation) => conversation.requests);
  const writes = resultsOf(played).filter(({ call }) => isWrite(call));
  const reads = resultsOf(played).filter(({ call }) => !isWrite(call));
  return {
    conversations: played.length,
    reads: tally(reads),
    readRefusals: countBy(reads.filter(isRefused), ({ proposal }) => proposal.code),
    writes: tally(writes),
    recordedAsAccepted: tally(writes.filter(({ call }) => call.accepted === true)),
    recordedAsRefused: tally(writes.filter(({ call }) => call.accepted === false)),
    plans: tally(requests.filter(({ calls }) => calls.length > 1)),
    asked: countBy(
      requests.flatMap(({ asked }) => asked),
      (voter) => voter,
    ),
    repeatsReplayed: writes.filter(({ proposal, repeat }) => repeat?.replayed && repeat.id === proposal.id)
      .length,
    shopWrites: requests.reduce((sum, { shopWrites }) => sum + shopWrites, 0),
    refusedWrites: writes.filter(isRefused).map(({ conversation, call, proposal }) => ({
      conversation,
      seq: call.seq,
      tool: call.tool,
      accepted: call.accepted,
      code: proposal.code,
      message: proposal.message,
    })),
  };
}

const listed = (counts) =>
  Object.entries(counts)
    .map(([name, count]) => `${count} ${name}`)
    .join(', ') || 'none';

/** A calls file is someone else's text, so it may not drive the terminal. */
const printable = (text) => text.replace(/[\p{Cc}\p{Cf}]/gu, '\uFFFD');

export function describe(summary) {
  const tallyRow = (title, { total, ...statuses }) =>
    total > 0 ? [[title, `${total}: ${listed(statuses)}`]] : [];
  const rows = [
    ['Conversations', summary.conversations],
    ...tallyRow('Reads', summary.reads),
    ['  refused as', listed(summary.readRefusals)],
    ...tallyRow('Writes', summary.writes),
    ...tallyRow('  recorded as accepted', summary.recordedAsAccepted),
    ...tallyRow('  recorded as refused', summary.recordedAsRefused),
    ...tallyRow('Plans', summary.plans),
    ['Approvals asked', listed(summary.asked)],
    ...(summary.repeatsReplayed > 0 ? [['Repeats replayed', summary.repeatsReplayed]] : []),
    ['Writes at the shop', summary.shopWrites],
    ['Active stops', summary.activeStops],
  ];
  const refusals = summary.refusedWrites.flatMap(({ conversation, seq, tool, code, message }) => [
    `  ${conversation}, call ${seq}: ${tool}`,
    `    ${code}: ${message}`,
  ]);
  return [
    ...rows.map(([title, value]) => `${title.padEnd(24)}${value}`),
    ...(refusals.length > 0 ? ['', 'Refused writes', ...refusals] : []),
  ].map(printable);
}
