import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';

const PACKAGE_FOLDER = /.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|notice)(\.|$)/i;
const README = /^readme\.md$/i;
const LICENCE_SECTION = /(?<=^#+ licen[cs]e\s*\n)[^]*/im;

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
  /** @param {RegExp} pattern */
  const readAll = (pattern) =>
    readdirSync(folder)
      .filter((file) => pattern.test(file))
      .map(read);
  const files = readAll(LICENCE_FILE);
  // A few packages have their licence only at the end of the README.
  const texts =
    files.length > 0 ? files : readAll(README).flatMap((text) => LICENCE_SECTION.exec(text) ?? []);
  return [`${name} ${version} (${license})`, ...texts].join('\n\n');
}
