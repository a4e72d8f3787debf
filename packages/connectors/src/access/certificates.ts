import { createPrivateKey, X509Certificate, type KeyObject } from 'node:crypto';
import { resolve } from 'node:path';
import { createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { sameJson } from '@countersign/core';
import { codeOf } from '../answers.ts';
import { UnusableFileError } from './errors.ts';
import { LastGood, readRotatingFile } from './rotating-files.ts';
import type { AccessCredential } from './schema.ts';

type ClientCertificate = NonNullable<AccessCredential['certificate']>;

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;

/** Node passes over what it cannot read in a list of authorities, so each is parsed here. */
function certificatesIn(file: string, text: string): [X509Certificate, ...X509Certificate[]] {
  try {
    const [first = '', ...rest] = text.match(CERTIFICATE) ?? [];
    return [new X509Certificate(first), ...rest.map((pem) => new X509Certificate(pem))];
  } catch {
    throw new UnusableFileError(file, 'does not hold certificates in PEM form');
  }
}

function privateKeyIn(file: string, key: string, passphrase: string | undefined): KeyObject {
  try {
    // Without any passphrase, OpenSSL may ask for one on the terminal.
    return createPrivateKey({ key, passphrase: passphrase ?? '' });
  } catch {
    if (!key.includes('ENCRYPTED'))
      throw new UnusableFileError(file, 'does not hold a private key in PEM form');
    throw new UnusableFileError(
      file,
      `is encrypted, and the passphrase is ${passphrase ? 'wrong' : 'missing'}`,
    );
  }
}

export interface Trust {
  /** For the proxy, which is not shown the client's certificate. */
  readonly anonymous: SecureContext | undefined;
  readonly identified: SecureContext | undefined;
}

/** The authorities and the client certificate of a connection, as they are on disk now. */
export class Certificates {
  readonly #lastGood = new LastGood<Trust>();
  #known: { readonly texts: readonly string[]; readonly trust: Trust; readonly endsAtMs: number } | undefined;

  constructor(
    private readonly folder: string,
    private readonly authorityFile: string | undefined,
  ) {}

  /** The same object until a file changes. Throws `UnusableFileError`. */
  current(client: ClientCertificate | undefined): Trust {
    return this.#lastGood.read(() => this.#load(client));
  }

  #load(client: ClientCertificate | undefined): Trust {
    const files = [this.authorityFile, client?.cert_file, client?.key_file].map(
      (file) => file && resolve(this.folder, file),
    );
    const texts = [...files.map((file) => (file ? readRotatingFile(file) : '')), client?.passphrase ?? ''];
    if (!this.#known || !sameJson(this.#known.texts, texts)) this.#known = { texts, ...build(files, texts) };
    const { trust, endsAtMs } = this.#known;
    if (Date.now() <= endsAtMs) return trust;
    const ended = new Date(endsAtMs).toISOString();
    throw new UnusableFileError(files[1] ?? '', `holds a certificate that expired at ${ended}`);
  }
}

function build(
  [authorityFile, certFile, keyFile]: readonly (string | undefined)[],
  [authorities = '', cert = '', key = '', passphrase]: readonly string[],
): { trust: Trust; endsAtMs: number } {
  const ca = authorityFile
    ? [...rootCertificates, ...certificatesIn(authorityFile, authorities).map(String)]
    : undefined;
  let anonymous: SecureContext | undefined;
  const withoutClient = () => (anonymous ??= ca && createSecureContext({ ca }));
  if (!certFile || !keyFile)
    return { trust: { anonymous: withoutClient(), identified: withoutClient() }, endsAtMs: Infinity };

  const [own] = certificatesIn(certFile, cert);
  if (!own.checkPrivateKey(privateKeyIn(keyFile, key, passphrase)))
    throw new UnusableFileError(keyFile, `is not the key of the certificate in ${certFile}`);
  try {
    const trust = {
      identified: createSecureContext({ ca, cert, key, passphrase }),
      get anonymous() {
        return withoutClient();
      },
    };
    return { trust, endsAtMs: Date.parse(own.validTo) };
  } catch (error) {
    throw new UnusableFileError(certFile, `cannot be used for TLS (${codeOf(error) ?? 'no code'})`);
  }
}
