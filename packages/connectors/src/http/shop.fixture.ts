import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { connect } from '../connection.fixture.ts';

export const JSON_TYPE = { 'content-type': 'application/json' };
export const answering =
  (status, body = '', headers = {}) =>
  (response) =>
    response.writeHead(status, { ...JSON_TYPE, ...headers }).end(body);

export async function shopThat(answer, settings = {}, options = {}) {
  const received = [];
  const server = createServer(async (request, response) => {
    const { method, url, headers, socket } = request;
    const bytes = await buffer(request);
    received.push({ method, url, headers, port: socket.remotePort, bytes, body: bytes.toString() });
    answer(response, request);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const connection = await connect(
    'http',
    { url, ...settings },
    {
      read: { headers: { authorization: 'reader' } },
      write: { headers: { 'X-Api-Key': 'writer' } },
      ...options,
    },
  );
  return { ...connection, received, server, url };
}
