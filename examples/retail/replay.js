// Starts the shop and Countersign, replays a file of tool calls, and prints the counts. Try --help.
import { existsSync, realpathSync } from 'node:fs';
import { Command } from 'commander';
import { readConversations, replay } from './conversations.js';
import { describe, summarise } from './report.js';
import { CALLS, CONFIG, DATABASE, PROGRAM, startRetail } from './system.js';

export * from './conversations.js';
export * from './report.js';
export * from './system.js';

function waitingOf({ url, tokens, data }, played) {
  const proposals = played
    .flatMap(({ handoff, requests }) => requests.map((request) => ({ handoff, ...request })))
    .filter(({ proposal }) => proposal.status === 'pending')
    .map(({ proposal, asked, handoff }) => ({
      id: proposal.id,
      waitsFor: asked.at(-1),
      requesterToken: handoff.requesterToken,
    }));
  return { url, data, tokens, proposals };
}

function describeWaiting({ url, tokens, proposals }, keep) {
  const forCustomer = proposals.find(({ waitsFor }) => waitsFor === 'customer');
  const forReviewer = proposals.find(({ waitsFor }) => waitsFor === 'reviewer');
  return [
    '',
    `Countersign is listening on ${url}`,
    'To look as the reviewer, paste this into another terminal:',
    '',
    `  countersign() { node '${PROGRAM.replaceAll("'", `'\\''`)}' "$@"; }`,
    `  export COUNTERSIGN_URL=${url}`,
    `  export COUNTERSIGN_TOKEN=${tokens.reviewer}`,
    '  countersign list --status pending',
    ...(forReviewer ? [`  countersign approve ${forReviewer.id}`] : []),
    ...(forCustomer
      ? [
          '',
          'To confirm a change as its customer:',
          '',
          `  COUNTERSIGN_TOKEN=${forCustomer.requesterToken} countersign approve ${forCustomer.id}`,
        ]
      : []),
    '',
    keep === undefined ? 'Ctrl-C ends this and deletes its data.' : 'Ctrl-C ends this.',
  ];
}

async function main({ calls, plans, twice, leaveWaiting, json, ...setUp }) {
  const conversations = await readConversations(calls);
  // Exiting, unlike dying of a signal, ends the server and cleans up.
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(leaveWaiting ? 0 : 1));
  const system = await startRetail(setUp);
  const played = await replay(system, conversations, { plans, isRepeated: () => twice, leaveWaiting });
  const stops = await system.send(system.tokens.oncall, '/v1/stops');
  const summary = { ...summarise(played), activeStops: stops.items.length };
  const waiting = leaveWaiting ? waitingOf(system, played) : undefined;
  const lines = json
    ? [JSON.stringify({ ...summary, waiting })]
    : [...describe(summary), ...(waiting ? describeWaiting(waiting, setUp.keep) : [])];
  console.log(lines.join('\n'));
  if (!leaveWaiting) await system.stop();
}

const [, started = ''] = process.argv;
if (existsSync(started) && realpathSync(started) === import.meta.filename) {
  const command = new Command('replay.js')
    .description('Replay recorded tool calls through Countersign, in front of an example shop.')
    .option('--database <file>', "the shop's products, users and orders", DATABASE)
    .option('--calls <file>', 'one tool call on each line', CALLS)
    .option('--config <file>', 'the rules', CONFIG)
    .option('--plans', "send each conversation's consecutive writes as one plan")
    .option('--twice', 'send every call a second time')
    .option('--leave-waiting', 'leave the last vote on each write to you, and keep serving')
    .option('--keep <folder>', 'keep the log in this new data folder')
    .option('--port <number>', 'where Countersign listens; 0 takes a free port', '0')
    .option('--json', 'print one line of JSON')
    .parse();
  await main(command.opts()).catch((error) => command.error(error.message));
}
