import { readFileSync } from 'node:fs';
import type { ConnectionOptions } from 'node:tls';
import { InputError, messageOf } from '@countersign/core';

/** Several hosts may stand between the @ and the database, so this is not a URL that `new URL` can parse. */
const ADDRESS = /^postgres(?:ql)?:\/\/([^:@/]+)(?::(.*))?@([^@/?]+)\/([^@/?]+)(?:\?([^@]*))?$/;
const HOST = /^(?:\[([\da-f:.]+)\]|([\w.-]+))(?::(\d{1,5}))?$/i;
const SCHEMA = /^(?!pg_)[a-z][a-z\d_]{0,62}$/;
const LOOPBACK = /^(localhost|127(\.\d+){3}|::1)$/i;
const DEFAULT_PORT = 5432;
const MAX_PORT = 65_535;

const TLS_FILES = { sslrootcert: 'ca', sslcert: 'cert', sslkey: 'key' };
/** `require` verifies as `verify-full` does, since encryption alone would hand the password to any impostor. */
const SSL_MODES = ['disable', 'require', 'verify-ca', 'verify-full'];
/** We always look for the primary, and always offer channel binding. Providers put these two in their URLs. */
const ALWAYS_DONE = ['target_session_attrs', 'channel_binding'];
const PARAMETERS = ['schema', 'sslmode', ...Object.keys(TLS_FILES), ...ALWAYS_DONE];

export interface Host {
  /** For messages. */
  readonly name: string;
  readonly host: string;
  readonly port: number;
  readonly ssl: ConnectionOptions | false;
}

export interface Address {
  readonly hosts: readonly Host[];
  readonly user: string;
  readonly password: string | undefined;
  readonly database: string;
  readonly schema: string;
}

const malformed = () =>
  new InputError("The store's URL should look like postgres://USER:PASSWORD@HOST:5432/DATABASE.");

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    throw new InputError("Percent-encode the user name, password and database in the store's URL.");
  }
}

function readTlsFiles(parameters: URLSearchParams): ConnectionOptions {
  const files = Object.entries(TLS_FILES).flatMap(([parameter, option]) => {
    const path = parameters.get(parameter);
    // libpq gives this name to the authorities that the system trusts.
    if (path === null || (option === 'ca' && path === 'system')) return [];
    try {
      return [[option, readFileSync(path)] as const];
    } catch (error) {
      throw new InputError(`The ${parameter} of the store's URL cannot be read: ${messageOf(error)}.`);
    }
  });
  if (parameters.has('sslcert') !== parameters.has('sslkey'))
    throw new InputError("In the store's URL, sslcert and sslkey go together.");
  return Object.fromEntries(files);
}

function tlsFor(host: string, parameters: URLSearchParams): Host['ssl'] {
  const files = readTlsFiles(parameters);
  const isLocal = LOOPBACK.test(host) && Object.keys(files).length === 0;
  const mode = parameters.get('sslmode') ?? (isLocal ? 'disable' : 'verify-full');
  if (!SSL_MODES.includes(mode))
    throw new InputError(`The sslmode of the store's URL must be one of ${SSL_MODES.join(', ')}.`);
  if (mode === 'disable') return false;
  if (mode === 'verify-ca' && !files.ca)
    throw new InputError('With sslmode=verify-ca, name your own authority in sslrootcert.');
  // The driver names no host for an IP address, and Node would then compare the certificate with "localhost".
  const verified = { ...files, host, rejectUnauthorized: true };
  return mode === 'verify-ca' ? { ...verified, checkServerIdentity: () => undefined } : verified;
}

function parseHost(name: string, parameters: URLSearchParams): Host {
  const [, inBrackets, plain, port = DEFAULT_PORT] = HOST.exec(name) ?? [];
  const host = inBrackets ?? plain;
  if (host === undefined || Number(port) > MAX_PORT) throw malformed();
  return { name, host, port: Number(port), ssl: tlsFor(host, parameters) };
}

export function parseAddress(url: string): Address {
  const [, user, password, hosts, database, query] = ADDRESS.exec(url.trim()) ?? [];
  if (!user || !hosts || !database) throw malformed();
  const parameters = new URLSearchParams(query);
  const unknown = [...parameters.keys()].find((name) => !PARAMETERS.includes(name));
  if (unknown !== undefined)
    throw new InputError(`The store's URL takes ${PARAMETERS.join(', ')}, and not "${unknown}".`);
  const schema = parameters.get('schema') ?? 'countersign';
  if (!SCHEMA.test(schema))
    throw new InputError(
      "The schema in the store's URL takes up to 63 lower-case letters, digits and underscores, and begins with a letter.",
    );
  return {
    hosts: hosts.split(',').map((name) => parseHost(name, parameters)),
    user: decode(user),
    password: password === undefined ? undefined : decode(password),
    database: decode(database),
    schema,
  };
}
