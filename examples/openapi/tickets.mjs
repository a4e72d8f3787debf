// The API that openapi.yaml describes. Run it with `node tickets.mjs`. Its token is `example`.
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';

const tickets = new Map([['/tickets/7', { id: 7, status: 'open', assignee: 'dana', views: 0 }]]);

async function answer(request) {
  const ticket = tickets.get(request.url);
  if (request.headers.authorization !== 'Bearer example') return [401, { error: 'wrong token' }];
  if (!ticket) return [404, { error: 'no such ticket' }];
  if (request.method === 'PATCH') return [200, Object.assign(ticket, await json(request))];
  ticket.views += 1;
  return [200, ticket];
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch(() => [400, { error: 'the body is not JSON' }]);
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
});

server.listen(Number(process.env.PORT ?? 4000), '127.0.0.1', () => {
  console.log(`The ticket API is listening on http://127.0.0.1:${server.address().port}`);
});
