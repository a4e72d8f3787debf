import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { connect, folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { findMissingProgram } from '../cluster/harness.ts';
import { titled } from '../kafka/harness.ts';

/** Two servers on one store, behind nginx with its default settings. The answer to the next write is lost. */
async function shopBehindNginx() {
  const shop = { version: 1, exists: true, arrivals: [] };
  function serve({ method, headers, socket }, response) {
    if (method === 'GET') return response.writeHead(200, { etag: `"${shop.version}"` }).end('{}');
    shop.arrivals.push(method);
    if (!shop.exists) return response.writeHead(404).end();
    if (headers['if-match'] && headers['if-match'] !== `"${shop.version}"`)
      return response.writeHead(412).end();
    Object.assign(shop, { version: shop.version + 1, exists: method !== 'DELETE' });
    socket.destroy();
  }
  const upstreams = [createServer(serve), createServer(serve)];
  await Promise.all(upstreams.map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  onTestFinished(() => upstreams.forEach((server) => server.close().closeAllConnections()));

  const port = await findFreePort();
  const servers = upstreams.map((server) => `server 127.0.0.1:${server.address().port};`);
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const folder = folderWith({
    'nginx.conf': `${process.getuid() === 0 ? 'user root;' : ''} daemon off; master_process off; pid nginx.pid; events {}
      http { access_log off; ${temporary.join(' ')} upstream shop { ${servers.join(' ')} }
        server { listen 127.0.0.1:${port}; location / { proxy_pass http://shop; } } }`,
  });
  const nginx = spawn('nginx', ['-e', 'stderr', '-p', folder, '-c', join(folder, 'nginx.conf')], {
    stdio: 'ignore',
  });
  onTestFinished(async () => void (nginx.kill() && (await once(nginx, 'close'))));
  const connection = await connect('http', { url: `http://127.0.0.1:${port}` });
  const doc = await vi.waitFor(() => connection.observe({ get: '/doc' }), 30_000);
  const write = async (step) =>
    connection.send(await connection.prepare(step, {}, { observations: { doc: [doc] } }));
  return Object.assign(shop, { write });
}

const fault = findMissingProgram('nginx');

describe.skipIf(fault)(titled('a write whose first answer is lost behind nginx', fault), () => {
  it.each([
    [
      { delete: '/doc' },
      ['DELETE', 'DELETE'],
      { outcome: 'failed', code: 'not_found', mayFollowEffect: true },
    ],
    [{ put: '/doc', body: {}, if_match: 'doc' }, ['PUT', 'PUT'], { outcome: 'stale', mayFollowEffect: true }],
    [{ post: '/doc', body: {} }, ['POST'], { outcome: 'unknown', http: { status: 502 } }],
  ])('is not taken to have had no effect: %j', async (step, arrivals, answer) => {
    const shop = await shopBehindNginx();
    expect(await shop.write(step)).toMatchObject(answer);
    expect(shop).toMatchObject({ version: 2, arrivals });
  });
});
