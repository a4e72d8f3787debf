import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';

const MAX_TRIES = 600;
const RETRY_PAUSE_MS = 200;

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

/** Agents propose, one order after another, only while the test asks for work. So waiting out a fault costs nothing. */
export function startLoad({ order, reviewer }, agents) {
  const jobs = [];
  const demand = new EventEmitter();
  let isFinishing = false;
  let allowedCount = 0;

  function allow(count) {
    allowedCount = count;
    demand.emit('changed');
  }

  async function carryOutNext(agent) {
    const job = { ...KINDS[jobs.length % KINDS.length], agent, order: order() };
    jobs.push(job);
    const propose = () =>
      agent.propose(job.action, { order_id: job.order.id, ...job.args }, { key: job.order.id });
    job.proposal = await persist(propose);
    if (job.decision) await persist(() => reviewer[job.decision](job.proposal, 'No.'));
    job.isDone = true;
  }

  async function work(agent) {
    while (!isFinishing) await (jobs.length < allowedCount ? carryOutNext(agent) : once(demand, 'changed'));
  }
  const working = Promise.all(agents.map(work));

  /** Starts one more job of every kind and does not wait, for new work to arrive while a fault lasts. */
  const offerWork = () => allow(Math.max(allowedCount, jobs.length) + KINDS.length);
  const doneSince = (from) => () => jobs.slice(from).filter(({ isDone }) => isDone).length;

  return {
    offerWork,

    /** Resolves as one job ends, with the other agents in the middle of theirs. A fault then meets work in flight. */
    async getBusy() {
      const from = jobs.length;
      allow(Infinity);
      await expect.poll(doneSince(from), { interval: 10 }).toBeGreaterThan(0);
      allow(jobs.length);
    },

    /** Resolves once every kind of job has gone through again. */
    async progress() {
      offerWork();
      await expect.poll(doneSince(allowedCount - KINDS.length)).toBe(KINDS.length);
    },

    /** Checks every outcome against the target. `mayCutWritesOff` allows the doubt that a lost write leaves. */
    async finish({ mayCutWritesOff = false } = {}) {
      isFinishing = true;
      allow(0);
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
