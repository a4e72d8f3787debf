import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';

const DOCUMENT = `openapi: 3.1.0
servers: [{ url: /v2 }]
security: [{ client: [lists] }]
components:
  securitySchemes:
    client: { type: oauth2, flows: { clientCredentials: { tokenUrl: /token } } }
paths:
  /lists/{list-id}:
    get: { responses: { 200: { headers: { ETag: {} } } } }
    put:
      operationId: replaceList
      parameters:
        - { name: If-Match, in: header }
        - { name: Idempotency-Key, in: header, schema: { type: string, format: uuid } }
        - { name: X-Reason, in: header }
        - { name: notify, in: query, explode: false, schema: { type: array } }
      requestBody: { required: true, content: { application/json: { schema: { type: array } } } }
`;

test('a drafted write signs in, is conditional, and is sent again under one key when its answer is lost', async () => {
  const puts = [];
  const api = createServer(async (request, response) => {
    const { method, url, headers } = request;
    const body = await text(request);
    if (method === 'PUT' && puts.push({ url, headers, body }) === 1) return response.writeHead(502).end();
    const reply = url === '/token' ? { access_token: 'issued-token', token_type: 'Bearer' } : ['old'];
    response.writeHead(200, { 'content-type': 'application/json', etag: '"1"' }).end(JSON.stringify(reply));
  });
  await once(api.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void api.close().closeAllConnections());
  const { stdout: config } = await runCommand(
    ['import', 'openapi', 'api.yaml', '--url', `http://127.0.0.1:${api.address().port}`],
    { cwd: folderWith({ 'api.yaml': DOCUMENT }) },
  );
  const env = { API_CLIENT_ID: 'a-client', API_CLIENT_SECRET: 'its-secret' };
  const system = await deploy({ config, env, inProcess: true });
  onTestFinished(() => system.close());
  const [agent, reviewer] = await system.as('assistant', 'reviewer');

  const proposal = await agent.propose('replaceList', {
    'list-id': 'a',
    notify: ['x', 'y'],
    body: ['new', null],
  });
  await reviewer.vote(proposal);
  await agent.until(proposal, 'executed');
  expect(puts).toEqual([puts[0], puts[0]]);
  expect(puts[0]).toMatchObject({
    url: '/v2/lists/a?notify=x,y',
    body: '["new",null]',
    headers: {
      authorization: 'Bearer issued-token',
      'if-match': '"1"',
      'idempotency-key': expect.stringMatching(/^\w{8}-\w{4}-4\w{3}-8\w{3}-\w{12}$/),
    },
  });
  expect(puts[0].headers).not.toHaveProperty('x-reason');
});
