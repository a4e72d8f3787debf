import { randomUUID } from 'node:crypto';

const job = {
  performed_by: 'agent',
  effect: 'irreversible',
  args: {
    type: 'object',
    required: ['job'],
    properties: { job: { type: 'string' }, command: { type: 'string', default: 'make' } },
  },
  target: 'job/{{ args.job }}',
  summary: 'Run {{ args.command }}',
  recovery: { instructions: 'Look at the machine.' },
};

/** Adds actions that the agent performs to the business configuration. Only the command `deploy` needs a person. */
export function withPerformedActions(document) {
  const { recovery, ...anyJob } = job;
  const order = { get: '/orders/{{ args.job }}', bind: ['note'] };
  const actions = {
    run_job: job,
    run_briefly: { ...job, lease: '2s' },
    look_at_job: { ...anyJob, effect: 'read' },
    look_briefly: { ...anyJob, effect: 'read', lease: '2s' },
    note_by_agent: {
      ...job,
      connection: 'shop',
      target: 'order/{{ args.job }}',
      observe: { order },
      verify: 'after.order.note == args.command',
      reference: '{{ result.ticket }}',
    },
  };
  Object.assign(document.actions, structuredClone(actions));
  const bot = document.agents['support-bot'];
  bot.actions.push(...Object.keys(actions));
  bot.targets.push('job/*');
  document.agents['job-desk'] = { actions: ['run_job'], targets: ['job/*'], handoff: 'required' };
  const isPerformed = `action.name in ${JSON.stringify(Object.keys(actions))}`;
  document.policy.push(
    { name: 'jobs', when: isPerformed, then: 'allow' },
    { name: 'deployments', when: `${isPerformed} && args.command == "deploy"`, then: 'ask' },
  );
}

export const proposeJob = (agent, args = {}, action = 'run_job') =>
  agent.propose(action, { job: randomUUID(), ...args });

export const start = (agent, { id, digest }, more = {}) =>
  agent.post(`/v1/proposals/${id}/start`, { digest, ...more });

export const finish = (agent, { id }, outcome, result?) =>
  agent.post(`/v1/proposals/${id}/finish`, { outcome, result });
