import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadConfiguration } from '@countersign/config';
import { documentFor, RULES } from './rules.ts';

const byName = new Map();
const rulesByHash = new Map();

async function load(name) {
  const folder = await mkdtemp(join(tmpdir(), 'countersign-simulation-'));
  try {
    const file = join(folder, `${name}.yaml`);
    await writeFile(file, JSON.stringify(documentFor(RULES[name]), null, 2));
    const configuration = await loadConfiguration(file);
    rulesByHash.set(configuration.hash, RULES[name]);
    return configuration;
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Loading one costs several runs' time, so each is loaded when a run first needs it. */
export function configurationNamed(name) {
  if (!byName.has(name)) byName.set(name, load(name));
  return byName.get(name);
}

export const rulesOf = (hash) => rulesByHash.get(hash);
