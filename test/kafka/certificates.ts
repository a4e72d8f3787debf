import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const findOpensslFault = () =>
  spawnSync('openssl', ['version']).error ? 'openssl is not on the PATH' : undefined;

/** A self-signed certificate and its key, as PEM text. */
export function selfSigned(name, hosts = 'IP:127.0.0.1,DNS:localhost') {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-certificate-'));
  try {
    const command = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -keyout key -out cert`;
    const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=${hosts}`];
    execFileSync('openssl', [...command.split(' '), ...subject], { cwd: folder, stdio: 'pipe' });
    return {
      cert: readFileSync(join(folder, 'cert'), 'utf8'),
      key: readFileSync(join(folder, 'key'), 'utf8'),
    };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
