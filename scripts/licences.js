import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const PACKAGE_FOLDER = /.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^licen[cs]e(\.|$)/i;

const manifestSchema = z.object({
  name: z.string(),
  version: z.string(),
  license: z.string().default('no licence named'),
});

/**
 * Returns the name, version and licence text of each third-party package that has a file in the bundle.
 * @param {string} root
 * @param {readonly string[]} bundledFiles Paths relative to `root`.
 */
export function collectLicences(root, bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((file) => PACKAGE_FOLDER.exec(file)?.[0] ?? []));
  const notices = [...folders].map((folder) => readNotice(join(root, folder)));
  return notices.sort().join(`\n\n${'-'.repeat(80)}\n\n`);
}

/** @param {string} folder */
function readNotice(folder) {
  /** @param {string} file */
  const read = (file) => readFileSync(join(folder, file), 'utf8');
  const { name, version, license } = manifestSchema.parse(JSON.parse(read('package.json')));
  const licenceFiles = readdirSync(folder).filter((file) => LICENCE_FILE.test(file));
  return [`${name} ${version} (${license})`, ...licenceFiles.map(read)].join('\n\n');
}
