import { setTimeout as sleep } from 'node:timers/promises';

const WORKER_COUNT = 3;
const MAX_TRIES = 2400;
const RETRY_PAUSE_MS = 50;
const CHASE_PAUSE_MS = 300;
const REQUEST_TIMEOUT_MS = 30_000;
const RESEND_WAIT_SECONDS = 20;

export const ACTIONS = ['keyed', 'keyed_findable', 'plain', 'plain_findable'];
const PLANS = ['automatic', 'automatic', 'automatic', 'vote', 'vote', 'vote', 'reject', 'stop'];

export const isSettled = ({ final, status }) => final || status === 'unknown';

/** Agents and people at work, with their own record of all that they were told. */
export function startClients({ originOf, tokens, bank, pick }) {
  const jobs = [];
  const unfinished = [];
  const counts = { working: 0, outcomes: 0 };
  let isFinishing = false;
  let retryCount = 0;

  /** As a client should: the same request again, until it gets an answer that is not a 503. */
  async function send(name, method, path, body?, waitSeconds = () => undefined) {
    for (let tries = 0; tries < MAX_TRIES; tries++, retryCount++) {
      const query = waitSeconds() ? `?wait=${waitSeconds()}` : '';
      const origin = originOf();
      const request = {
        method,
        headers: {
          authorization: `Bearer ${tokens[name]}`,
          ...(body && { 'content-type': 'application/json' }),
        },
        body: JSON.stringify(body),
      };
      const reply = await (origin &&
        fetch(`${origin}${path}${query}`, { ...request, signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) })
          .then(async (response) => ({ ...(await response.json()), http: response.status }))
          .catch(() => undefined));
      if (reply && reply.http !== 503) return reply;
      await sleep(RETRY_PAUSE_MS);
    }
    throw new Error(`${method} ${path} got no answer.`);
  }

  /** Notes what a reply says of the job's proposal, and whether the request was taken. */
  function hear(job, { http, id, digest, status, final, code, replayed }) {
    if (http >= 300) job.refusals.push(`${http} ${code}`);
    else if (job.told.at(-1)?.status !== status || replayed) job.told.push({ id, digest, status, final });
    return http < 300;
  }
  const latestOf = (job) => job.told.at(-1);
  const pathOf = (job) => `/v1/proposals/${job.told[0].id}`;
  function propose({ number, action, account, plan }, waitSeconds?) {
    const args = { account, job: number, ask: plan === 'vote' || plan === 'reject' };
    return send('bot', 'POST', '/v1/proposals', { action, args, key: `job-${number}` }, waitSeconds);
  }

  async function decide(job) {
    const [route, body] =
      job.plan === 'vote' ? ['approve', { digest: job.told[0].digest }] : ['reject', { reason: 'No.' }];
    job.isDecided = hear(job, await send('reviewer', 'POST', `${pathOf(job)}/${route}`, body));
  }

  /** A plain write is sent once, so the bank's record of one that it has received is the last word. */
  async function resolve(job) {
    const outcome = bank.effects.has(job.number) ? 'done' : 'none';
    const body = { outcome, reason: 'I asked the bank.' };
    if (hear(job, await send('oncall', 'POST', `${pathOf(job)}/resolve`, body))) job.resolvedAs = outcome;
  }

  /** Reads a job's proposal, and does what a person would do next. */
  async function advance(job, waitSeconds?) {
    if (latestOf(job).status === 'pending') await decide(job);
    const { status, final } = latestOf(job);
    if (status === 'unknown' && job.action === 'plain' && bank.receipts.has(job.number)) await resolve(job);
    else if (!final) hear(job, await send('bot', 'GET', pathOf(job), undefined, waitSeconds));
    if (job.stopId && latestOf(job).final)
      job.isResumed = (await send('oncall', 'DELETE', `/v1/stops/${job.stopId}`)).http === 200;
  }

  async function work() {
    while (!isFinishing) {
      const [number, action, plan] = [jobs.length, pick(ACTIONS), pick(PLANS)];
      // Neighbours often share an account, so that they contend for it and drift.
      const account = plan === 'stop' ? `stopped-${number}` : `${number - pick([0, 0, 1])}`;
      const job = { number, action, plan, account, told: [], refusals: [] };
      jobs.push(job);
      counts.working++;
      // Work that a kill cut off takes seconds to recover, and the next kill should not wait for that.
      const retriesBefore = retryCount;
      const waitSeconds = () => (retryCount === retriesBefore ? 1 : 0);
      if (plan === 'stop') {
        const body = { scope: { target: `account/${account}` }, reason: 'A drill.' };
        const { id, http, code } = await send('oncall', 'POST', '/v1/stops', body);
        if (http === 201) job.stopId = id;
        else job.refusals.push(`${http} ${code}`);
      }
      if (hear(job, await propose(job, pick([undefined, waitSeconds, waitSeconds])))) {
        await advance(job, waitSeconds);
        if (latestOf(job).final) counts.outcomes++;
        else unfinished.push(job);
      }
      counts.working--;
    }
  }

  /** Goes back to the jobs that a kill held up, and sends an old request again as a forgetful agent would. */
  async function chase() {
    while (!isFinishing) {
      await sleep(CHASE_PAUSE_MS);
      for (const job of unfinished.splice(0, 10)) {
        await advance(job);
        if (!latestOf(job).final) unfinished.push(job);
      }
      const old = pick(jobs);
      if (old.told.at(-1)?.final) hear(old, await propose(old));
    }
  }

  const running = Promise.all([chase(), ...Array.from({ length: WORKER_COUNT }, work)]);

  return {
    jobs,
    counts,
    /** Rejects if the server stays away. */
    running,
    /** Ends the load, gives open work until the deadline, and reads each proposal afresh as `job.last`. */
    async finish(patienceMs) {
      isFinishing = true;
      await running;
      const deadlineMs = performance.now() + patienceMs;
      for (const job of unfinished) {
        do await advance(job, () => 1);
        while (!isSettled(latestOf(job)) && performance.now() < deadlineMs);
      }
      for (const job of jobs.filter(({ told }) => told.length > 0)) {
        // An unknown write may be in the middle of a resend.
        const waitSeconds = () => (latestOf(job).status === 'unknown' ? RESEND_WAIT_SECONDS : 0);
        const { id, digest, status, final, http } = await send(
          'bot',
          'GET',
          pathOf(job),
          undefined,
          waitSeconds,
        );
        if (http === 200) job.last = { id, digest, status, final };
      }
    },
    abandon() {
      isFinishing = true;
      originOf = () => {
        throw new Error('The run is over.');
      };
      return running.catch(() => undefined);
    },
  };
}
