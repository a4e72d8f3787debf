import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { selfSigned } from '../kafka/certificates.ts';
import { ROOT } from '../support/program.ts';

/** Puts nginx, with the Compose file's configuration and a self-signed certificate, in front of a suite's cluster. */
export function useNginx(business) {
  const proxy = {};
  let nginx;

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
    proxy.url = `https://127.0.0.1:${port}`;
    proxy.call = ({ token }, method, path, body?) =>
      fetch(proxy.url + path, {
        ...{ dispatcher, method, body: JSON.stringify(body) },
        headers: {
          ...(token && { authorization: `Bearer ${token}` }),
          ...(body && { 'content-type': 'application/json' }),
        },
      });
    await vi.waitFor(() => proxy.call({}, 'GET', '/healthz'), 30_000);
  });
  afterAll(() => nginx?.kill() && once(nginx, 'close'));
  return proxy;
}
