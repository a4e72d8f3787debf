import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { describe, expect, it, onTestFinished } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { DOCUMENTS } from '../../scripts/openapi-documents.js';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { startCheckingMock } from './checking-mock.ts';

const { github, stripe } = DOCUMENTS;
const parsed = ({ path }) => JSON.parse(readFileSync(path, 'utf8'));

async function imported({ path }, ...flags) {
  const { stdout, stderr } = await runCommand(['import', 'openapi', path, '--json', ...flags]);
  expect(stderr).toBe('');
  return JSON.parse(stdout);
}

/** Serves the draft as it is. Its address is always the mock's. */
async function gate(document, mock, ids) {
  const { yaml } = await imported(document, '--only', ids.join(), '--url', mock.url, '--bearer', 'TOKEN');
  const system = await deploy({ config: yaml, env: { TOKEN: 'a-test-token' }, inProcess: true });
  onTestFinished(() => system.close());
  const [agent, reviewer] = await system.as('assistant', 'reviewer');
  async function run(action, args) {
    const proposal = await agent.propose(action, args);
    expect(proposal.status, proposal.message).toBe('pending');
    const outcome = await reviewer.approve(proposal);
    expect(JSON.stringify(mock.misfits)).toBe('[]');
    return outcome;
  }
  return { agent, reviewer, run };
}

const hasDocuments = existsSync(github.path) && existsSync(stripe.path);

describe.skipIf(!hasDocuments)('public documents (needs `node scripts/openapi-documents.js`)', () => {
  it.each([
    ['GitHub', github, 1222, 'repos/upload-release-asset'],
    ['Stripe', stripe, 451, 'PostFiles'],
  ])(
    "all of %s's imports and loads, but for its upload, and nothing is allowed",
    async (_, source, size, upload) => {
      const { yaml, leftOut } = await imported(source);
      const file = join(folderWith({ 'countersign.yaml': yaml }), 'countersign.yaml');
      const { actions, document } = await loadConfiguration(file);
      expect([actions.size, leftOut.map(({ operation }) => operation), document.policy]).toEqual([
        size,
        [upload],
        [],
      ]);
      for (const { name, effect, apply, args } of actions.values()) {
        expect(effect === 'read', name).toBe('get' in apply);
        expect(JSON.stringify(args).length, name).toBeLessThan(10_000);
      }
    },
  );

  it("gates five of GitHub's operations, with requests that fit the document", async () => {
    const issue = { id: 1, number: 1, title: 'Crash', state: 'open', milestone: { id: 4 }, labels: [] };
    const comments = new Map([['5', { id: 5, body: 'Spam' }]]);
    let reads = 0;
    const moving = () => ({
      updated_at: new Date(++reads).toISOString(),
      comments: reads,
      open_issues: reads,
    });
    const mock = await startCheckingMock(parsed(github), {
      'repos/get': () => [200, { id: 9, name: 'app', temp_clone_token: `t${reads}`, ...moving() }],
      'issues/get': () => [200, { ...issue, ...moving() }],
      'issues/get-comment': ({ params: { comment_id: id } }) =>
        comments.has(id) ? [200, comments.get(id)] : [404, {}],
      'issues/list-labels-on-issue': () => [200, issue.labels],
      'issues/list-for-repo': () => [200, [issue]],
      'issues/create': ({ params, body }) =>
        params.repo === 'locked' ? [403, { message: 'Forbidden' }] : [201, { number: 2, ...body }],
      'issues/update': ({ body }) => [200, Object.assign(issue, body)],
      'issues/set-labels': ({ body }) => [200, (issue.labels = body.labels.map((name) => ({ name })))],
      'issues/delete-comment': ({ params }) => [comments.delete(params.comment_id) ? 204 : 404],
    });
    const ids = ['list-for-repo', 'create', 'update', 'set-labels', 'delete-comment'].map(
      (id) => `issues/${id}`,
    );
    const { agent, reviewer, run } = await gate(github, mock, ids);
    const repo = { owner: 'acme', repo: 'app' };
    const writes = () =>
      mock.calls.filter(({ id }) => ids.slice(1).includes(id)).map(({ id, body }) => [id, body]);

    // A refusal of one call holds up no other.
    const refused = await run('issues_create', { ...repo, repo: 'locked', title: 'No' });
    expect(refused).toMatchObject({ status: 'failed', code: 'target_unauthorized' });
    const missing = await run('issues_delete-comment', { ...repo, comment_id: 6 });
    expect(missing).toMatchObject({ status: 'failed', code: 'not_found' });
    mock.calls.length = 0;

    const listed = await run('issues_list-for-repo', { ...repo, state: 'open', per_page: 5 });
    expect(listed).toMatchObject({ status: 'executed', result: [{ title: 'Crash' }] });
    expect(mock.calls[0]).toMatchObject({
      url: '/repos/acme/app/issues?state=open&per_page=5',
      authorization: 'Bearer a-test-token',
    });
    for (const [action, args] of [
      ['issues_create', { title: 'Slow', labels: ['bug'] }],
      ['issues_update', { issue_number: 1, state: 'closed', milestone: null }],
      ['issues_set-labels', { issue_number: 1, body: { labels: ['bug', 'ui'] } }],
      ['issues_delete-comment', { comment_id: 5 }],
    ])
      expect(await run(action, { ...repo, ...args }), action).toMatchObject({ status: 'executed' });

    const outdated = await agent.propose('issues_update', { ...repo, issue_number: 1, title: 'Mine' });
    issue.title = 'Theirs';
    expect(await reviewer.approve(outdated)).toMatchObject({ status: 'stale' });
    const invalid = await agent.propose('issues_update', { ...repo, issue_number: 1, state: 'gone' });
    expect(invalid).toMatchObject({ code: 'invalid_arguments' });

    expect(writes()).toEqual([
      ['issues/create', { title: 'Slow', labels: ['bug'] }],
      ['issues/update', { state: 'closed', milestone: null }],
      ['issues/set-labels', { labels: ['bug', 'ui'] }],
      ['issues/delete-comment', undefined],
    ]);
    expect(mock.misfits).toEqual([]);

    // The mock does notice a request that breaks the document.
    const headers = { 'content-type': 'application/json' };
    const body = '{"title": "Slow", "body": null}';
    expect((await fetch(`${mock.url}/repos/acme/app/issues`, { method: 'POST', headers, body })).status).toBe(
      400,
    );
  });

  it("sends Stripe's nested forms as its document describes them", async () => {
    const customer = { id: 'cus_1', address: { line1: '1 Old Road' } };
    const mock = await startCheckingMock(
      parsed(stripe),
      { GetCustomersCustomer: () => [200, customer], PostCustomersCustomer: () => [200, customer] },
      { isForm: true },
    );
    const { agent, reviewer, run } = await gate(stripe, mock, ['PostCustomersCustomer']);
    const fields = {
      address: { line1: '2 New & Main' },
      balance: -500,
      metadata: { order: '7' },
      preferred_locales: ['fr'],
      invoice_settings: { custom_fields: [{ name: 'PO', value: 'A=1' }] },
    };
    expect(await run('PostCustomersCustomer', { customer: 'cus_1', ...fields })).toMatchObject({
      status: 'executed',
    });
    expect(mock.calls.find(({ id }) => id === 'PostCustomersCustomer').body).toEqual(fields);
    expect(mock.misfits).toEqual([]);

    const outdated = await agent.propose('PostCustomersCustomer', {
      customer: 'cus_1',
      address: { line1: 'Mine' },
    });
    customer.address.line1 = 'Theirs';
    expect(await reviewer.approve(outdated)).toMatchObject({ status: 'stale' });
  });
});
