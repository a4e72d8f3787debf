import { expect, test } from 'vitest';
import { parseAddress } from './address.ts';

const tlsOf = (rest) => parseAddress(`postgres://app@${rest}`).hosts[0].ssl;

test('a URL may name several hosts, and a password may hold what people forget to encode', () => {
  expect(
    parseAddress('postgresql://app:p@ss:w/o%3Frd@db-1,[::1]:6432/my%20log?schema=staging\n'),
  ).toMatchObject({
    ...{ user: 'app', password: 'p@ss:w/o?rd', database: 'my log', schema: 'staging' },
    hosts: [
      { host: 'db-1', port: 5432 },
      { host: '::1', port: 6432 },
    ],
  });
});

test('off loopback the certificate is verified unless the URL turns TLS off, whatever else it says', () => {
  for (const query of ['', '?sslmode=require&channel_binding=require', '?sslrootcert=system'])
    expect(tlsOf(`10.0.0.7/log${query}`)).toEqual({ host: '10.0.0.7', rejectUnauthorized: true });
  expect(tlsOf('127.0.0.1.example.com/log')).toMatchObject({ rejectUnauthorized: true });
  expect(['db/log?sslmode=disable', 'localhost/log', '127.0.0.1/log'].map(tlsOf)).toEqual([
    false,
    false,
    false,
  ]);
});

test.each([
  ['db/log', 'should look like'],
  ['app:hunter2@db', 'should look like'],
  ['app:hunter2@db:99999/log', 'should look like'],
  ['app:hunter2%@db/log', 'Percent-encode'],
  ['app:hunter2@db/log?sslmode=prefer', 'must be one of'],
  ['app:hunter2@db/log?sslmode=verify-ca', 'your own authority'],
  ['app:hunter2@db/log?sslrootcert=absent.pem', 'sslrootcert of the store'],
  ['app@db/log?password=hunter2', 'and not "password"'],
  ['app:hunter2@db/log?schema=a";--', 'lower-case letters'],
])('%s is refused without its password', (rest, message) => {
  const parse = () => parseAddress(`postgres://${rest}`);
  expect(parse).toThrow(message);
  expect(parse).not.toThrow('hunter2');
});
