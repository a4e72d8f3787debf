import { AsyncLocalStorage } from 'node:async_hooks';
import type { Countersign } from './client.ts';
import { CountersignError } from './error.ts';
import { canStart, isSettled, sitOut } from './follow.ts';
import { NEVER_ACCEPTABLE } from './http.ts';
import { stableJson } from './json.ts';
import type { Abortable, Json, JsonObject, Outcome, Proposal, Started } from './types.ts';
import { pause } from './waiting.ts';

/** The server has waited for a busy target already, so this only prevents a tight loop. */
const START_PAUSE_MS = 500;
const MAX_MESSAGE_LENGTH = 1000;
const STATUS_OF = { done: 'executed', none: 'failed', unknown: 'unknown' } as const;

export interface Performer {
  readonly action: string;
  readonly perform: (args: JsonObject) => unknown;
  readonly noEffect?: (error: unknown) => boolean;
  readonly keepResult?: boolean;
}

/** How far one call got. */
export interface Attempt {
  /** As it stands. If the report was lost, this says what was to be reported. */
  readonly proposal: Proposal;
  /** Present if this call ran the function. */
  readonly ran?: PromiseSettledResult<unknown>;
}

const running = new AsyncLocalStorage<Started>();

/** Inside a gated function: the proposal that it is performing. Pass its `key` on to the target. */
export function currentStart(): Started {
  const started = running.getStore();
  if (!started) throw new Error('No gated function is running.');
  return started;
}

export function warn(message: string): void {
  process.emitWarning(message, 'CountersignWarning');
}

const messageOf = (error: unknown) => (error instanceof Error ? error.message : '');

function provesNoEffect({ noEffect }: Performer, error: unknown): boolean {
  try {
    return noEffect?.(error) === true;
  } catch {
    return false;
  }
}

/** JSON has `{}` for these, which a repeat would then give as the result. */
function refuseCollections(_name: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) throw new TypeError('JSON cannot carry a Map or a Set.');
  return value;
}

function endingOf(
  performer: Performer,
  { id }: Started,
  ran: PromiseSettledResult<unknown>,
): [Outcome, Json?] {
  if (ran.status === 'rejected') {
    const error = ran.reason instanceof Error ? ran.reason.name : 'Error';
    // Nobody has vouched for any other message, and a library's often quotes a URL with a credential in it.
    return provesNoEffect(performer, ran.reason)
      ? ['none', { error, message: messageOf(ran.reason).slice(0, MAX_MESSAGE_LENGTH) }]
      : ['unknown', { error }];
  }
  if (performer.keepResult === false) return ['done'];
  try {
    JSON.stringify(ran.value, refuseCollections);
    return ['done', JSON.parse(stableJson(ran.value ?? null)) as Json];
  } catch (error) {
    warn(`Proposal ${id} is done, but its result is not recorded: ${messageOf(error)}`);
    return ['done'];
  }
}

/** Never throws and cannot be aborted, so that what the function gave is not lost with the report. */
async function report(
  client: Countersign,
  current: Proposal,
  outcome: Outcome,
  result?: Json,
): Promise<Proposal> {
  try {
    return await client.finish(current, { outcome, result });
  } catch (error) {
    const isResultsFault =
      error instanceof CountersignError &&
      (NEVER_ACCEPTABLE.includes(error.code) || error.httpStatus === 413);
    if (isResultsFault && result !== undefined) {
      warn(`The result of proposal ${current.id} is not recorded: ${error.message}`);
      return report(client, current, outcome);
    }
    warn(
      `The outcome "${outcome}" of proposal ${current.id} could not be reported: ${messageOf(error)} Unless \`finish\` is called for it, it is \`unknown\` after its lease.`,
    );
    return { ...current, status: STATUS_OF[outcome], final: outcome !== 'unknown', outcome, result };
  }
}

async function run(
  client: Countersign,
  performer: Performer,
  proposal: Proposal,
  started: Started,
): Promise<Attempt> {
  const [ran] = await Promise.allSettled([
    running.run(started, async () => await performer.perform(started.args)),
  ]);
  const ended = await report(client, proposal.successor ?? proposal, ...endingOf(performer, started, ran));
  const { final, outcome, result, reference } = ended;
  return {
    ran,
    proposal: proposal.successor
      ? { ...proposal, final, outcome, result, reference, successor: ended }
      : ended,
  };
}

/** Takes a proposal that the agent performs from its approval to its report, or as far as it gets in `waitMs`. */
export async function perform(
  client: Countersign,
  performer: Performer,
  first: Proposal,
  { waitMs, signal }: Abortable & { readonly waitMs: number },
): Promise<Attempt> {
  const deadlineMs = performance.now() + waitMs;
  const leftMs = () => Math.max(0, Math.ceil(deadlineMs - performance.now()));
  for (let proposal = first; ;) {
    if (!isSettled(proposal)) proposal = await client.wait(proposal, { waitMs: leftMs(), signal });
    if (!canStart(proposal)) return { proposal };
    const started = await client
      .start(proposal, { signal, waitMs: leftMs() })
      .catch(async (error: unknown) => {
        const isRefusal = error instanceof CountersignError && error.httpStatus === 409;
        if (isRefusal || (await sitOut(error, deadlineMs, signal))) return undefined;
        throw error;
      });
    if (started) return run(client, performer, proposal, started);
    proposal = await client.get(proposal, { signal });
    if (leftMs() === 0) return { proposal };
    if (canStart(proposal)) await pause(START_PAUSE_MS, signal);
  }
}
