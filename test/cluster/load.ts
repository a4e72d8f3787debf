import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

const MAX_JOBS = 400;
const MAX_TRIES = 600;
const RETRY_PAUSE_MS = 200;
/** Agents slow down while no test waits for them, so that a service which is starting gets the processor. */
const IDLE_PAUSE_MS = 1000;

/** As a client should: the same request again, until the answer is neither a 5xx nor a wait that ran out. */
async function persist(call) {
  for (let tries = 1; ; tries++) {
    const reply = await call().catch((error) => ({ http: 599, error }));
    if ((reply.http < 500 && reply.status !== 'proposed') || tries === MAX_TRIES) return reply;
    await sleep(RETRY_PAUSE_MS);
  }
}

/** What agents and a reviewer do, in turn, and how each must end. */
const KINDS = [
  { action: 'refund_order', args: { amount_cents: 100 }, decision: 'vote', status: 'executed' },
  { action: 'set_note', args: { note: 'automatic' }, status: 'executed' },
  { action: 'refund_order', args: { amount_cents: 200 }, decision: 'reject', status: 'rejected' },
  { action: 'refund_order', args: { amount_cents: 1 }, status: 'executed' },
  { action: 'refund_order', args: { amount_cents: 9999 }, status: 'denied' },
];

export const LOAD_POLICY = [
  { name: 'small', when: "action.name == 'set_note' || args.amount_cents == 1", then: 'allow' },
];

/** Keeps each agent proposing, one order after another, until `finish`. */
export function startLoad({ order, reviewer }, agents) {
  const jobs = [];
  let isFinishing = false;
  let doneCount = 0;
  let wantedCount = 0;

  async function work(agent) {
    while (!isFinishing && jobs.length < MAX_JOBS) {
      const job = { ...KINDS[jobs.length % KINDS.length], agent, order: order() };
      jobs.push(job);
      const propose = () =>
        agent.propose(job.action, { order_id: job.order.id, ...job.args }, { key: job.order.id });
      job.proposal = await persist(propose);
      if (job.decision) await persist(() => reviewer[job.decision](job.proposal, 'No.'));
      if (++doneCount > wantedCount && !isFinishing) await sleep(IDLE_PAUSE_MS);
    }
  }
  const working = Promise.all(agents.map(work));

  return {
    /** Resolves once every kind of job has gone through again. */
    async progress() {
      wantedCount = doneCount + 2 * KINDS.length;
      await expect.poll(() => doneCount).toBeGreaterThanOrEqual(wantedCount);
    },

    /** Checks every outcome against the target. `mayCutWritesOff` allows the doubt that a lost write leaves. */
    async finish({ mayCutWritesOff = false } = {}) {
      isFinishing = true;
      await working;
      for (const { agent, proposal, action, status, order } of jobs) {
        expect(proposal.http, JSON.stringify(proposal)).toBeLessThan(300);
        // A refund can be asked about and resent. A note cannot, so nobody may guess.
        const allowed = mayCutWritesOff && action === 'set_note' ? [status, 'unknown'] : [status];
        let ended;
        await expect
          .poll(async () => (ended = await agent.read(proposal)))
          .toSatisfy((now) => now.final || allowed.includes(now.status));
        expect(allowed, JSON.stringify(ended)).toContain(ended.status);
        const effectCounts = { executed: [1], unknown: [0, 1] }[ended.status] ?? [0];
        expect(effectCounts).toContain(order.effects().length);
      }
      return jobs;
    },
  };
}
