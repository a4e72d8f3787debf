import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { TOPICS } from '@countersign/bus';
import { describe, expect, onTestFinished, test } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { message } from '../../packages/bus/src/bus.contract.ts';
import { businessConfig } from '../support/business.ts';
import { run, startServing } from '../support/program.ts';
import { selfSigned } from './certificates.ts';
import { newNamespace, openScene } from './harness.ts';

const LOGIN = { username: 'countersign', password: 'correct-horse' };

/** Two more listeners: one that wants a client certificate, and one that wants a password over TLS. */
export async function prepareSecureListeners() {
  const [server, client] = [selfSigned('broker'), selfSigned('client')];
  const [mutual, sasl] = (await Promise.all([findFreePort(), findFreePort()])).map(
    (port) => `127.0.0.1:${port}`,
  );
  const oneLine = (pem) => pem.replaceAll('\n', ' ');
  const jaas = 'org.apache.kafka.common.security';
  const properties = {
    listeners: `SSL://${mutual},SASL_SSL://${sasl}`,
    'ssl.keystore.type': 'PEM',
    'ssl.keystore.key': oneLine(server.key),
    'ssl.keystore.certificate.chain': oneLine(server.cert),
    'ssl.truststore.type': 'PEM',
    'ssl.truststore.certificates': oneLine(client.cert),
    'listener.name.ssl.ssl.client.auth': 'required',
    'sasl.enabled.mechanisms': 'PLAIN,SCRAM-SHA-256,SCRAM-SHA-512',
    'listener.name.sasl_ssl.plain.sasl.jaas.config': `${jaas}.plain.PlainLoginModule required user_${LOGIN.username}="${LOGIN.password}";`,
    'listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config': `${jaas}.scram.ScramLoginModule required;`,
    'listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config': `${jaas}.scram.ScramLoginModule required;`,
  };
  const formatArguments = ['SCRAM-SHA-256', 'SCRAM-SHA-512'].flatMap((mechanism) => [
    '--add-scram',
    `${mechanism}=[name=${LOGIN.username},password=${LOGIN.password}]`,
  ]);
  return { properties, formatArguments, ca: server.cert, client, mutual, sasl };
}

export function describeSecurity(given) {
  async function carryOneMessage(broker, options) {
    const { bus, listen, logger } = await openScene([broker], options);
    const received = await listen(TOPICS.events);
    await bus.publish([message(TOPICS.events, 'key', 0)]);
    await expect.poll(() => received).toHaveLength(1);
    return JSON.stringify(logger.lines);
  }

  describe('TLS and SASL', () => {
    test('a client certificate gets in, and its absence does not', async () => {
      const { mutual, ca, client } = given();
      await carryOneMessage(mutual, { tls: { ca, ...client } });
      await expect(openScene([mutual], { tls: { ca } })).rejects.toThrow('Cannot use Kafka');
    });

    test('`serve` takes TLS and a password from files, and a wrong password ends it at once', async () => {
      const cwd = mkdtempSync(join(tmpdir(), 'countersign-test-'));
      onTestFinished(() => rmSync(cwd, { recursive: true }));
      const files = { 'countersign.yaml': businessConfig(), ca: given().ca, password: `${LOGIN.password}\n` };
      for (const [name, content] of Object.entries(files)) writeFileSync(join(cwd, name), content);
      const args = ['serve', '--port', '0', '--kafka', given().sasl];
      const env = {
        COUNTERSIGN_KAFKA_NAMESPACE: newNamespace(),
        COUNTERSIGN_KAFKA_PARTITIONS: '1',
        COUNTERSIGN_KAFKA_CA_FILE: 'ca',
        COUNTERSIGN_KAFKA_SASL: 'scram-sha-512',
        COUNTERSIGN_KAFKA_USERNAME: LOGIN.username,
        COUNTERSIGN_KAFKA_PASSWORD_FILE: 'password',
      };
      const refused = await run(args, { cwd, env: { ...env, COUNTERSIGN_KAFKA_PASSWORD: 'wrong-horse' } });
      expect(refused).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('Cannot use Kafka') });
      const serving = await startServing(args, { cwd, env });
      onTestFinished(() => serving.stop());
      expect((await fetch(`${serving.url}/readyz`)).status).toBe(200);
      expect(refused.stderr + serving.output.stderr).not.toContain('-horse');
    });

    test('a broker whose certificate is not trusted is refused', async () => {
      const options = { tls: true, sasl: { mechanism: 'plain', ...LOGIN } };
      await expect(openScene([given().sasl], options)).rejects.toThrow('self-signed certificate');
    });

    test.each(['plain', 'scram-sha-256', 'scram-sha-512'])(
      'with %s the right password gets in, a wrong one does not, and neither is repeated',
      async (mechanism) => {
        const { sasl, ca } = given();
        expect(await carryOneMessage(sasl, { tls: { ca }, sasl: { mechanism, ...LOGIN } })).not.toContain(
          'horse',
        );
        const wrong = { tls: { ca }, sasl: { mechanism, ...LOGIN, password: 'wrong-horse' } };
        const refusal = await openScene([sasl], wrong).catch((error) => error);
        expect(refusal.message).toMatch(/authentication failed/i);
        expect(refusal.stack).not.toContain('horse');
      },
    );
  });
}
