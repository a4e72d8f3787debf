import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { ACTIONS } from '../crash/clients.ts';
import { createSender } from './requests.ts';
import { until } from './waiting.ts';

const PLANS = ['automatic', 'automatic', 'automatic', 'automatic', 'vote', 'vote', 'vote', 'reject'];
/** New jobs come at a steady rate until those of this many seconds are open, and then at one a second. */
const BACKLOG_SECONDS = 8;
const PAUSE_MS = { beforeVote: 100, whileUnknown: 1000 };
const STOP_RHYTHM_MS = { every: 2000, before: 400, lasts: 1200 };
const READER_COUNT = 8;
/** Countersign sends a keyed write again within 16 seconds, if it safely can. The operator leaves it time for that. */
const OPERATOR_WAITS_MS = { keyed: 20_000, plain: 3000 };

const nowMs = () => performance.now();
const latestOf = (job) => job.told.at(-1);

/** Agents and people at work on every host, with their own record of all that they were told. */
export function startLoad({ hosts, database, tokens, intake, bank, pick, jobsPerSecond }) {
  const ending = new AbortController();
  const { signal } = ending;
  setMaxListeners(0, signal);
  const { send, sendTo } = createSender({ hosts, database, tokens, signal });
  const [jobs, stops, errors] = [[], [], []];
  const open = new Set();
  const hasRoom = () => open.size < jobsPerSecond * BACKLOG_SECONDS;
  let isFinishing = false;

  function begin(work) {
    const running = work
      .catch((error) => signal.aborted || errors.push(`A client failed: ${error.message}`))
      .finally(() => open.delete(running));
    open.add(running);
  }

  /** Notes what a reply says of the job's proposal, and whether the request was taken. */
  function hear(job, reply) {
    const { http = 200, id, digest, status, final, code } = reply;
    if (http >= 300) job.refusals.push(`${http} ${code}`);
    else if (['id', 'digest', 'status'].some((name) => latestOf(job)?.[name] !== reply[name]))
      job.told.push({ id, digest, status, final, atMs: nowMs() });
    return http < 300;
  }
  const pathOf = (job) => `/v1/proposals/${job.told[0].id}`;
  const requestOf = ({ number, action, account, plan }) => ({
    action,
    args: { account, job: number, ask: plan !== 'automatic' },
    key: `job-${number}`,
  });
  const proposeOverHttp = (job, query = '') => send('bot', 'POST', `/v1/proposals${query}`, requestOf(job));

  async function proposeOverKafka(job) {
    for (;;) {
      try {
        return await intake.submit(requestOf(job), { signal });
      } catch (error) {
        if (signal.aborted || error.outcome !== 'unknown') throw error;
      }
    }
  }

  async function decide(job) {
    const [route, body] =
      job.plan === 'vote' ? ['approve', { digest: latestOf(job).digest }] : ['reject', { reason: 'No.' }];
    job.votedAtMs ??= nowMs();
    if (hear(job, await send('reviewer', 'POST', `${pathOf(job)}/${route}`, body))) job.isDecided = true;
  }

  /** A payment that Countersign can look up is never settled for it. */
  function needsOperator(job) {
    if (job.action.endsWith('findable') && bank.effects.has(job.number)) return false;
    const sinceMs = job.told.find(({ status }) => status === 'unknown').atMs;
    return nowMs() > sinceMs + OPERATOR_WAITS_MS[job.action.split('_')[0]];
  }

  async function resolve(job) {
    const outcome = bank.cancel(job.number) ? 'done' : 'none';
    const body = { outcome, reason: 'I asked the bank.' };
    if (hear(job, await send('oncall', 'POST', `${pathOf(job)}/resolve`, body))) job.resolvedAs = outcome;
  }

  async function follow(job, query) {
    if (!hear(job, await (job.isOverKafka ? proposeOverKafka(job) : proposeOverHttp(job, query)))) return;
    while (!latestOf(job).final) {
      const { status } = latestOf(job);
      if (status === 'pending') await decide(job);
      if (status === 'unknown') await (needsOperator(job) ? resolve(job) : sleep(PAUSE_MS.whileUnknown));
      // A wait would last until someone had voted.
      const isSoonPending =
        job.plan !== 'automatic' && ['proposed', 'pending'].includes(latestOf(job).status);
      if (isSoonPending) await sleep(PAUSE_MS.beforeVote);
      if (!latestOf(job).final)
        hear(job, await send('bot', 'GET', pathOf(job) + (isSoonPending ? '' : '?wait=1')));
    }
  }

  function addJob() {
    const number = jobs.length;
    // A quarter go to the branch that is being stopped. Neighbours often share an account, and so contend for it.
    const account = `${pick(['main', 'main', 'main', `branch${stops.length}`])}-${number - pick([0, 0, 0, 1])}`;
    const isOverKafka = intake !== undefined && pick([true, false, false, false]);
    const job = { number, action: pick(ACTIONS), plan: pick(PLANS), account, isOverKafka };
    jobs.push(Object.assign(job, { proposedAtMs: nowMs(), told: [], refusals: [] }));
    begin(follow(job, pick(['', '?wait=1'])));
  }

  /** As a forgetful agent would. */
  async function repeat(job) {
    if (latestOf(job)?.final) hear(job, await proposeOverHttp(job));
  }

  async function keepProposing() {
    while (!isFinishing) {
      addJob();
      if (jobs.length % 5 === 0) begin(repeat(pick(jobs)));
      await sleep(hasRoom() ? 1000 / jobsPerSecond : 1000);
    }
  }

  async function setAndLift(stop) {
    await sleep(STOP_RHYTHM_MS.before);
    const body = { scope: { target: `account/${stop.accounts}*` }, reason: 'A drill.' };
    const { id, http, code } = await send('oncall', 'POST', '/v1/stops', body);
    if (http >= 300) throw new Error(`A stop got ${http} ${code}.`);
    Object.assign(stop, { id, setAtMs: nowMs() });
    await sleep(STOP_RHYTHM_MS.lasts);
    stop.liftAskedAtMs = nowMs();
    stop.isLifted = (await send('oncall', 'DELETE', `/v1/stops/${id}`)).http === 200;
  }

  /** A request that is sent again may set a second stop, which nobody lifts. So each stop is on a new branch. */
  async function keepStopping() {
    while (!isFinishing) {
      stops.push({ accounts: `branch${stops.length + 1}-` });
      begin(setAndLift(stops.at(-1)));
      await sleep(STOP_RHYTHM_MS.every * (hasRoom() ? 1 : 2));
    }
  }

  async function readAfresh(unread) {
    for (let job; (job = unread.pop());) {
      const { id, digest, status, final, http } = await send('bot', 'GET', pathOf(job));
      job.last = http === 200 ? { id, digest, status, final } : undefined;
    }
  }

  begin(keepProposing());
  begin(keepStopping());

  return {
    jobs,
    stops,
    errors,
    /** Whether this host has heard of the job. */
    isKnownTo: async (host, job) => (await sendTo(host, ['bot', 'GET', pathOf(job)]))?.http === 200,
    /** Starts no more jobs, waits for the open ones, and reads each proposal afresh as `job.last`. */
    async finish() {
      isFinishing = true;
      await until('all work to end', () => open.size === 0);
      const unread = jobs.filter(latestOf);
      for (let count = 0; count < READER_COUNT; count++) begin(readAfresh(unread));
      await until('every proposal to be read', () => open.size === 0);
    },
    /** For a run that cannot finish. The last that was heard of each job then stands for its end. */
    abandon() {
      isFinishing = true;
      ending.abort();
      for (const job of jobs) job.last ??= latestOf(job);
    },
  };
}
