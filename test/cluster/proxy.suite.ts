import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { selfSigned } from '../kafka/certificates.ts';
import { ROOT } from '../support/program.ts';

export function proxySuite(business) {
  let nginx, call;

  beforeAll(async () => {
    const { folder, write, topology } = business.system;
    const [{ cert, key }, port] = [selfSigned('proxy'), await findFreePort()];
    // Only addresses and paths change. With numeric addresses nginx asks no name server.
    const site = readFileSync(join(ROOT, 'infra/nginx.conf'), 'utf8')
      .replace(
        /(proposer|approval):7411/g,
        (_, service) => new URL(topology.cluster.instances[service][0].url).host,
      )
      .replace('listen 8443', `listen 127.0.0.1:${port}`)
      .replace(/resolver .*;/, '')
      .replace(/\/etc\/countersign\/tls|\/var\/log\/nginx/g, folder);
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
      (name) => `${name}_temp_path ${folder};`,
    );
    // As root, nginx looks its default user up, and some builds name a group that is not there.
    const asRoot = process.getuid() === 0 ? 'user root;' : '';
    write('cert.pem', cert);
    write('key.pem', key);
    write(
      'nginx.conf',
      `${asRoot} daemon off; master_process off; pid ${folder}/nginx.pid; events {} http { access_log off; ${temporary.join(' ')}\n${site} }`,
    );
    nginx = spawn('nginx', ['-e', 'stderr', '-c', join(folder, 'nginx.conf')], { stdio: 'inherit' });
    const dispatcher = new Agent({ connect: { ca: cert } });
    call = ({ token }, method, path, body?) =>
      fetch(`https://127.0.0.1:${port}${path}`, {
        ...{ dispatcher, method, body: JSON.stringify(body) },
        headers: {
          ...(token && { authorization: `Bearer ${token}` }),
          ...(body && { 'content-type': 'application/json' }),
        },
      });
    await vi.waitFor(() => call({}, 'GET', '/healthz'), 30_000);
  });
  afterAll(() => nginx?.kill() && once(nginx, 'close'));

  test('it carries a proposal and its approval over TLS', async () => {
    const paid = business.order();
    const body = { action: 'set_note', args: { order_id: paid.id, note: 'x' }, key: paid.id };
    const { id, digest } = await (await call(business.bot, 'POST', '/v1/proposals?wait=60', body)).json();
    const approved = await call(business.reviewer, 'POST', `/v1/proposals/${id}/approve?wait=60`, { digest });
    expect(await approved.json()).toMatchObject({ status: 'executed' });
    expect(readFileSync(join(business.system.folder, 'access.log'), 'utf8')).not.toContain('wait=');
  });

  test("it and the launcher's origin send every route of the API to the service that has it", async () => {
    const { paths } = await (await call({}, 'GET', '/openapi.json')).json();
    const routes = Object.entries(paths).flatMap(([path, methods]) =>
      Object.keys(methods).map((method) => [method.toUpperCase(), path.replace('{id}', 'some-id')]),
    );
    expect(routes.length).toBeGreaterThan(10);
    for (const [method, path] of [...routes, ['POST', '/mcp']]) {
      const replies = [await call({}, method, path), await fetch(business.system.url + path, { method })];
      for (const reply of replies)
        expect(await reply.text(), `${method} ${path}`).not.toContain('no such route');
      expect(replies[0].status).toBe(replies[1].status);
    }
  });
}
