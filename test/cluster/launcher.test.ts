import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Agent, fetch } from 'undici';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { selfSigned } from '../kafka/certificates.ts';
import { newNamespace } from '../kafka/harness.ts';
import { apiClient } from '../support/api-client.ts';
import { businessConfig, useBusiness } from '../support/business.ts';
import { ROOT, run, startServing } from '../support/program.ts';
import { startTarget } from '../support/target.ts';
import { chooseCluster } from '../support/topology.ts';
import { describeOnKafka, ONE_OF_EACH, sharedBrokers } from './harness.ts';

const LAUNCHER = join(ROOT, 'infra/cluster/start.js');

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describeOnKafka('the launcher, whose cluster the end-to-end suite also runs on', [], () => {
  test('one command serves every service behind one origin, and one signal ends them all', async () => {
    const [cwd, target] = [newFolder(), await startTarget()];
    onTestFinished(target.close);
    writeFileSync(join(cwd, 'countersign.yaml'), businessConfig());
    const env = { ...target.env, COUNTERSIGN_KAFKA_NAMESPACE: newNamespace() };
    const args = ['--port', '0', '--kafka', sharedBrokers().join()];
    const launcher = await startServing(args, { cwd, env, program: LAUNCHER });
    onTestFinished(() => launcher.stop());
    const clientOf = async (name) => {
      const { stdout } = await run(['token', 'create', name], { cwd });
      return apiClient(() => launcher.url, stdout.trim());
    };
    const [bot, reviewer] = await Promise.all(['support-bot', 'reviewer'].map(clientOf));
    const { id } = target.add('orders', { note: '' });
    expect(await reviewer.approve(await bot.propose('set_note', { order_id: id, note: 'x' }))).toMatchObject({
      status: 'executed',
    });

    const pids = new Set([...launcher.output.stderr.matchAll(/"pid":(\d+)/g)].map(([, pid]) => Number(pid)));
    expect(pids.size).toBe(8);
    expect(await launcher.stop()).toBe(0);
    for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  test.each([
    [[], 'There is no configuration at'],
    [['--port', 'x'], '--port takes a number'],
  ])('it says what is wrong with %j', async (args, message) => {
    const { stderr, exitCode } = await run(args, { cwd: newFolder(), program: LAUNCHER });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  });
});

describeOnKafka('the reverse proxy of the Compose file', ['nginx', 'openssl'], () => {
  chooseCluster({ store: 'sqlite', counts: ONE_OF_EACH });
  const business = useBusiness();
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
});
