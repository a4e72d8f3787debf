// An agent that performs actions itself. It may run as several processes that all try to start one proposal, and each
// may hang up, crash, dawdle or repeat itself. It never lies, since Countersign could not tell.
import { currentRevisionOf } from './checks/starts.ts';
import { send } from './client.ts';
import { eventsOf } from './history.ts';
import { kernel } from './kernel.ts';
import { ENVIRONMENT, LEASE_MS } from './rules.ts';
import { itemNamed } from './spellings.ts';
import { thingOf } from './target.ts';

/** What a process does once it is told to start. A script that stops short of a report is a crash. */
const SCRIPTS = [
  'act done',
  'act unknown',
  'act unknown dawdle done',
  'act done none done',
  'act done done',
  'act done none',
  'none',
  'none none',
  'act',
  '',
  'dawdle act done',
  'act dawdle done',
  'act dawdle dawdle done',
  'dawdle none',
  'act unknown done',
  'unknown dawdle act done',
  'unknown none',
];

/** The agent's request looks to the checkers like one that left the executor which granted the start. */
function act({ network, target }, proposal, { key, args }) {
  const start = eventsOf(proposal, 'ExecutionStarted').at(-1);
  const [kind, item] = [proposal.intent.action, itemNamed(args.item)];
  const write = {
    ...{ kind, item, key, proposal, args, tag: args.tag, value: args.value, isWrite: true },
    query: { id: args.item, size: args.size, speed: args.speed },
    body: { value: args.value },
    headers: { authorization: ENVIRONMENT.WRITE_TOKEN },
    thing: thingOf({ action: kind, item }),
    host: start.host,
    handedOver: { step: kernel.step, clockMs: start.timeMs },
    leftAtMs: kernel.nowMs,
    leftStep: kernel.step,
  };
  network.writes.push(write);
  target.carryOut(write);
}

function follow(run, proposal, grant, [word, ...rest]) {
  const { random } = kernel;
  const { id, intent } = proposal;
  if (!word) return;
  let hasGoneOn = false;
  const goOn = (afterMs) => {
    if (!hasGoneOn) run.later(afterMs, () => follow(run, proposal, grant, rest));
    hasGoneOn = true;
  };
  kernel.note(`agent: ${word}`, id);
  if (word === 'dawdle') return goOn(random.between(LEASE_MS / 2, 2 * LEASE_MS));
  if (word === 'act') {
    act(run, proposal, grant);
    return goOn(random.between(0, 50));
  }
  // Each report waits for the answer to the last, so that one which contradicts it comes second.
  const onReply = () => goOn(random.between(0, random.pick([50, 1500])));
  send(run, { route: 'finish', who: intent.who, id, body: { outcome: word, result: intent.tag }, onReply });
}

function tryToStart(run, proposal) {
  const { random } = kernel;
  const { id, digest, intent } = proposal;
  const claim = `claim-${kernel.step}`;
  let hasStarted = false;
  const onReply = (grant) => {
    if (hasStarted) return kernel.note('agent: told again under its claim', id);
    hasStarted = true;
    follow(run, currentRevisionOf(run.history, id), grant, random.pick(SCRIPTS).split(' '));
  };
  const args = random.chance(0.05)
    ? { ...intent.args, value: 'other' }
    : random.pick([intent.args, undefined]);
  const request = { route: 'start', who: intent.who, id, body: { digest, claim, args }, onReply };
  if (random.chance(0.25))
    send(run, { ...request, hangsUpAfterMs: random.between(0, random.pick([30, 800])) });
  else for (let count = random.pick([1, 1, 2]); count > 0; count--) send(run, request);
}

/** Called when a proposal that its agent performs has been approved. */
export function perform(run, proposal) {
  const { random } = kernel;
  for (let count = random.pick([0, 1, 1, 1, 2, 2, 3]); count > 0; count--)
    run.later(random.between(0, random.pick([5, 80, 80, 3000])), () => tryToStart(run, proposal));
}
