import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { send } from './send.ts';

const GET = { method: 'GET', headers: {} };

async function serve(answer) {
  const server = createServer(answer).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close().closeAllConnections());
  await once(server, 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

test.for(['POST', 'DELETE'])('a %s carries its whole body', async (method) => {
  const url = await serve((request, response) => request.pipe(response));
  expect(await text(await send(url, { method, headers: {}, body: '"é€"' }))).toBe('"é€"');
});

test('a redirect is not followed, so the token goes nowhere else', async () => {
  const paths = [];
  const url = await serve((request, response) => {
    paths.push(request.url);
    response.writeHead(307, { location: '/elsewhere' }).end();
  });
  await expect(send(url, GET)).rejects.toThrow('unexpected redirect');
  expect(paths).toEqual(['/']);
});

test('a reply that breaks off fails, and does not pass for a short one', async () => {
  const url = await serve((_, response) => response.write('half', () => response.destroy()));
  await expect(send(url, GET).then(text)).rejects.toThrow('aborted');
});

test('an address that holds credentials, or is not HTTP, is refused', async () => {
  const url = await serve((_, response) => response.end());
  await expect(send(url.replace('//', '//me:secret@'), GET)).rejects.toThrow('credentials');
  await expect(send(url.replace('http', 'ftp'), GET)).rejects.toThrow('not supported');
});
