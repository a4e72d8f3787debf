import { expect } from 'vitest';
import { markOf } from './search.ts';

const NAMES =
  'argument order state result source evidence context person comment reason key version unlisted';

/** Private text: the mark that is searched for, and the text around it that is planted. */
export const PRIVATE = Object.fromEntries(NAMES.split(' ').map((name) => [name, markOf(name)]));
export const planted = Object.fromEntries(
  Object.entries(PRIVATE).map(([name, mark]) => [name, name === 'order' ? mark : `"é" <${mark}> 100% a/b`]),
);

let count = 0;
const argsFor = (manner) => ({ order_id: `${planted.order}-${++count}-${manner}`, note: planted.argument });

export const noteFor = (manner, more?) => ({
  action: 'set_note',
  args: argsFor(manner),
  key: `${planted.key} ${count}`,
  source: { reference: planted.source, evidence: { [planted.evidence]: planted.evidence } },
  ...more,
});

/** How the target treats an approved write, and how that must end. */
const WRITES = {
  200: 'executed',
  text: 'executed',
  drifting: 'stale',
  307: 'failed',
  401: 'failed',
  412: 'stale',
  422: 'failed',
  500: 'unknown',
  dropped: 'unknown',
  garbled: 'unknown',
};

const DENIALS = {
  blocked: noteFor('checked'),
  observation_failed: noteFor('unobservable'),
  policy_error: noteFor('throwing'),
  unknown_tool: noteFor(200, { action: planted.unlisted }),
  out_of_scope: noteFor('below/its/scope'),
  invalid_arguments: noteFor(200, { args: { [planted.unlisted]: planted.argument } }),
};

/** Takes planted text through every kind of ending. Returns the proposals, and a request that was executed. */
export async function proposeEveryWay({ agent, reviewer, oncall }) {
  const proposals = [];
  async function propose(request) {
    const proposal = await agent.post('/v1/proposals?wait=60', request);
    proposals.push(proposal);
    return proposal;
  }
  const pathOf = ({ id }, route) => `/v1/proposals/${id}/${route}?wait=60`;
  async function approve(proposal) {
    await reviewer.post(pathOf(proposal, 'approve'), { digest: proposal.digest, comment: planted.comment });
    return agent.outcome(proposal);
  }
  const reason = planted.reason;

  const ended = {};
  for (const [manner, status] of Object.entries(WRITES)) {
    ended[manner] = await approve(await propose(noteFor(manner)));
    expect(ended[manner].status, `${manner}: ${ended[manner].message}`).toBe(status);
  }
  for (const [code, request] of Object.entries(DENIALS))
    expect(await propose(request)).toMatchObject({ status: 'denied', code });
  await propose(noteFor(200, { expectedVersion: planted.version }));

  const [rejected, cancelled, edited] = await Promise.all(
    [200, 200, 200].map((manner) => propose(noteFor(manner))),
  );
  const stop = await oncall.post('/v1/stops', { scope: { action: 'set_note' }, reason });
  const replies = [
    await approve(await propose(noteFor(200))),
    await reviewer.reject(rejected, reason),
    await agent.post(`/v1/proposals/${cancelled.id}/cancel`, {}),
    await reviewer.post(pathOf(edited, 'revise'), { args: { ...edited.args, note: `${planted.argument}!` } }),
    await oncall.post(`/v1/proposals/${ended[500].id}/resolve`, { outcome: 'none', reason }),
    await oncall.post(pathOf(ended[200], 'undo'), { reason }),
  ];
  expect(replies.map(({ status }) => status).join()).toBe(
    'stopped,rejected,cancelled,pending,failed,pending',
  );
  expect(await oncall.post('/v1/incidents', { action: 'set_note', reason })).toMatchObject({ http: 201 });
  expect(stop).toMatchObject({ http: 201 });
  const { key, args } = ended[200];
  return { proposals: [...proposals, ...replies], executed: { action: 'set_note', key, args } };
}

/** Requests that cannot be taken, with private text and tokens where a careless server would log them. */
export async function sendBadRequests({ agent, anyone, reviewer }, executed) {
  const text = encodeURIComponent(planted.argument);
  const replies = await Promise.all([
    agent.post('/v1/proposals', `{"args": ${PRIVATE.argument}`),
    agent.post('/v1/proposals', `{"${PRIVATE.argument}": 1, "${PRIVATE.argument}": 2}`),
    agent.post('/v1/proposals', noteFor(200, { [planted.unlisted]: true })),
    agent.post('/v1/proposals', planted.argument, { 'content-type': `text/${PRIVATE.unlisted}` }),
    agent.post('/v1/proposals', noteFor(200), { 'idempotency-key': PRIVATE.key }),
    agent.post('/v1/proposals', { ...executed, args: argsFor(200) }),
    agent.post('/v1/proposals', noteFor(200, { revises: PRIVATE.unlisted })),
    agent.get(`/v1/proposals/${text}`),
    agent.get(`/v1/${text}?${text}`),
    agent.get(`/v1/proposals/%E0${text}`),
    agent.post('/v1/stops', { reason: planted.reason }),
    reviewer.get(`/v1/proposals?cursor=${text}&target=${text}`),
    anyone.get(`/v1/proposals?access_token=${reviewer.token}`),
    anyone.send('GET', '/v1/proposals', undefined, { authorization: `Basic ${reviewer.token}` }),
    anyone.send('GET', '/v1/proposals', undefined, { authorization: `Bearer ${reviewer.token}x` }),
  ]);
  expect(replies.filter(({ http }) => http < 400 || http >= 500)).toEqual([]);
}
