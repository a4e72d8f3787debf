import { TOPICS } from '@countersign/bus';
import { describe, expect, test } from 'vitest';
import { findFreePort } from '../../infra/kafka/broker.js';
import { message } from '../../packages/bus/src/bus.contract.ts';
import { selfSigned } from './certificates.ts';
import { openScene } from './harness.ts';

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
