import { spawn } from 'node:child_process';
import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createLogger } from '@countersign/process';
import { beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { startSystem } from '../../packages/host/src/system.ts';
import { findMissingProgram } from '../cluster/harness.ts';
import { selfSigned } from '../kafka/certificates.ts';
import { titled } from '../kafka/harness.ts';
import { runCommand } from '../support/command.ts';
import { open, target, tokenEndpoint } from './parts.ts';

const PASSPHRASE = 'open the key 4711';
const PROXY_PASSWORD = 'tunnel-4711';
const certificateOf = (name, more?) => ({
  certificate: { cert_file: `${name}.pem`, key_file: `${name}.key`, ...more },
});

async function runListening(program, args, port) {
  const child = spawn(program, args, { stdio: 'ignore' });
  onTestFinished(async () => void (child.kill('SIGKILL') && (await once(child, 'close'))));
  await vi.waitFor(async () => {
    const socket = connect(port, '127.0.0.1');
    await once(socket, 'connect').finally(() => socket.destroy());
  }, 30_000);
}

/** It opens tunnels only to these servers. */
async function tinyproxyTo(...urls) {
  const port = await findFreePort();
  const lines = [`Port ${port}`, 'Listen 127.0.0.1', `BasicAuth us ${PROXY_PASSWORD}`, 'Timeout 30'];
  const allowed = urls.map((url) => `ConnectPort ${new URL(url).port}`);
  const folder = folderWith({ conf: `${[...lines, ...allowed].join('\n')}\n` });
  await runListening('tinyproxy', ['-d', '-c', join(folder, 'conf')], port);
  return `http://127.0.0.1:${port}`;
}

/** It wants a client certificate, and passes on whose it was. */
async function nginxBefore(folder, upstreams) {
  const port = await findFreePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (name) => `${name}_temp_path ${name};`,
  );
  const locations = Object.entries(upstreams).map(([path, url]) => `location ${path} { proxy_pass ${url}; }`);
  writeFileSync(
    join(folder, 'nginx.conf'),
    `${process.getuid() === 0 ? 'user root;' : ''} daemon off; master_process off; pid nginx.pid; events {}
    http { access_log off; ${temporary.join(' ')}
      server { listen 127.0.0.1:${port} ssl; ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate server.pem; ssl_certificate_key server.key;
        ssl_client_certificate clients.pem; ssl_verify_client on;
        proxy_set_header x-client $ssl_client_s_dn; ${locations.join(' ')} } }`,
  );
  await runListening('nginx', ['-e', 'stderr', '-p', folder, '-c', join(folder, 'nginx.conf')], port);
  return `https://127.0.0.1:${port}`;
}

const fault = findMissingProgram('openssl', 'nginx', 'tinyproxy');

describe.skipIf(fault)(titled('authorities, client certificates and proxies', fault), () => {
  let pairs, files;
  beforeAll(() => {
    pairs = Object.fromEntries(
      ['server', 'reader', 'writer', 'next'].map((name) => [name, selfSigned(name)]),
    );
    pairs.other = selfSigned('other', 'DNS:other.example');
    const encrypted = { type: 'pkcs8', format: 'pem', cipher: 'aes-128-cbc', passphrase: PASSPHRASE };
    files = {
      ...Object.fromEntries(
        Object.entries(pairs).flatMap(([name, { cert, key }]) => [
          [`${name}.pem`, cert],
          [`${name}.key`, key],
        ]),
      ),
      'reader.key': createPrivateKey(pairs.reader.key).export(encrypted),
      'server.pem': `\uFEFF# Ours\r\n${pairs.server.cert.replaceAll('\n', '\r\n')}`,
      'clients.pem': pairs.reader.cert + pairs.writer.cert + pairs.next.cert,
    };
  });

  describe.each(['http', 'mcp'])('over %s', (type) => {
    test('a write and its token pass a proxy and nginx, with a certificate that is rotated in two steps', async () => {
      const [folder, issuer, writers] = [folderWith(files), await tokenEndpoint(), []];
      const shop = await target((token, isWrite, { headers }) => {
        if (isWrite) writers.push(headers['x-client']);
        return issuer.accepts(token) && !headers['proxy-authorization'];
      });
      const url = await nginxBefore(folder, { '/': shop.url, '/token': issuer.url });
      const oauth = { token_url: `${url}/token`, client_id: 'ours' };
      const proxy = (await tinyproxyTo(url)).replace('//', `//us:${PROXY_PASSWORD.replace('-', '%2D')}@`);
      const settings = {
        url,
        ca_file: 'server.pem',
        proxy: { url: '${HTTPS_PROXY}' },
        read: { oauth, ...certificateOf('reader', { passphrase: '${PASSPHRASE}' }) },
        write: { oauth, ...certificateOf('writer') },
      };
      const { change, connections } = await open(type, settings, { HTTPS_PROXY: proxy, PASSPHRASE }, folder);
      await change();
      writeFileSync(join(folder, 'writer.pem'), pairs.next.cert);
      await change();
      writeFileSync(join(folder, 'writer.key'), pairs.next.key);
      await change();
      expect([writers, shop.effects.length]).toEqual([['CN=writer', 'CN=writer', 'CN=next'], 3]);
      expect(connections.scrub(`${PASSPHRASE} ${PROXY_PASSWORD}`)).toMatch(/^(\[redacted\]#\w+ ?){2}$/);
    });

    test('a failed handshake or a refused tunnel sends nothing, and names its cause', async () => {
      const folder = folderWith(files);
      const shop = await target(undefined, { ...pairs.server, ca: files['clients.pem'], requestCert: true });
      const misnamed = await target(undefined, pairs.other);
      const [url, nowhere] = [await tinyproxyTo(shop.url), `http://127.0.0.1:${await findFreePort()}`];
      const trusting = { url: shop.url, ca_file: 'server.pem', read: certificateOf('writer') };
      const request = await (await open(type, trusting, {}, folder)).prepare();
      const account = { user: 'us', password: '${PASSWORD}' };
      const cases = [
        [{ ca_file: 'other.pem' }, 'its certificate is not from a trusted authority'],
        [{}, 'it wants a client certificate'],
        [{ write: certificateOf('other') }, "the client's certificate"],
        [{ write: certificateOf('absent') }, 'certificates cannot be used'],
        [{ url: misnamed.url, ca_file: 'other.pem' }, 'its certificate is for another name'],
        [{ proxy: { url } }, 'The proxy refused the tunnel with 407: it wants a user'],
        [{ proxy: { url, ...account, user: 'them' } }, 'it does not accept the user and password'],
        [{ url: misnamed.url, proxy: { url, ...account } }, 'The proxy refused the tunnel with 403'],
        [{ ca_file: 'other.pem', proxy: { url, ...account } }, 'not from a trusted authority'],
        [{ proxy: { url: nowhere } }, 'The proxy could not be reached (ECONNREFUSED)'],
      ];
      for (const [settings, cause] of cases) {
        const { write } = await open(
          type,
          { ...trusting, ...settings },
          { PASSWORD: PROXY_PASSWORD },
          folder,
        );
        const moved = JSON.parse(JSON.stringify(request).replace(shop.url, settings.url ?? shop.url));
        const { outcome, message } = await write(moved);
        expect.soft(['deferred', 'failed'], cause).toContain(outcome);
        expect.soft(message).toContain(cause);
        expect.soft(message).toMatch(/^[^/]*Nothing was sent\.$/);
      }
      expect([...shop.effects, ...misnamed.effects]).toEqual([]);
    });
  });

  test('a safeguard that cannot work is refused by check, and at the start', async () => {
    const oauth = { token_url: 'https://id.example/token', client_id: 'a', client_secret: '${SECRET}' };
    const cases = [
      [{ ca_file: 'absent.pem' }, 'cannot be read (ENOENT)'],
      [{ ca_file: 'server.key' }, 'does not hold certificates'],
      [{ url: 'http://shop.example', ca_file: 'server.pem' }, 'does nothing without TLS'],
      [{ url: '${PLAIN}', write: certificateOf('writer') }, 'does nothing without TLS'],
      [{ write: certificateOf('writer', { key_file: 'next.key' }) }, 'is not the key of the certificate'],
      [{ read: certificateOf('reader') }, 'the passphrase is missing'],
      [{ read: certificateOf('reader', { passphrase: '${SECRET}' }) }, 'the passphrase is wrong'],
      [{ read: { oauth: { ...oauth, token_url: '${PLAIN}' } } }, 'Only loopback may use http'],
      [{ read: { oauth: { ...oauth, client_secret: undefined } } }, 'client_secret: is missing'],
      [{ read: { oauth, headers: { Authorization: 'x' } } }, 'goes in this header'],
      [{ proxy: { url: 'socks5://proxy.example' } }, 'Write http://HOST:PORT'],
      [{ proxy: { url: 'http://a:b@proxy.example' } }, 'as user and password'],
      [{ type: 'mcp', url: undefined, command: 'x', read: { login: {} } }, 'needs a connection with url'],
      [
        { type: 'mcp', read: { login: { client_id: 'a', client_secret: 'b' } } },
        'needs client_id and issuer',
      ],
    ];
    const [cwd, env] = [folderWith(files), { SECRET: 'not the passphrase', PLAIN: 'http://shop.example' }];
    const config = join(cwd, 'countersign.yaml');
    const start = () => startSystem({ config, port: 0 }, env, createLogger('error', { write() {} }));
    const configure = (settings) =>
      writeFileSync(
        config,
        JSON.stringify({
          version: 1,
          connections: { shop: { type: 'http', url: 'https://shop.example', ...settings } },
        }),
      );
    for (const [settings, cause] of cases) {
      configure(settings);
      expect
        .soft(await runCommand(['check'], { cwd, env }))
        .toMatchObject({ exitCode: 1, stderr: expect.stringContaining(cause) });
      await expect(start()).rejects.toThrow(cause);
    }
    configure({ write: certificateOf('absent') });
    expect(await runCommand(['check'], { cwd })).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining('warning'),
    });
    await expect(start()).rejects.toThrow('shop.write.certificate');
  });
});
