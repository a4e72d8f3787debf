// The real coding agents that test/coding-agents drives. They take 800 MB, so they are not dev dependencies.
// Run this file to install them in the user's cache folder.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CACHE } from './cache-folder.js';

export const CODING_AGENTS = {
  'claude-code': { name: '@anthropic-ai/claude-code', version: '2.1.358', script: 'cli-wrapper.cjs' },
  codex: { name: '@openai/codex', version: '0.177.4', script: 'bin/codex.js' },
  gemini: { name: '@google/gemini-cli', version: '0.72.0', script: 'bundle/gemini.js' },
};

/** @typedef {keyof typeof CODING_AGENTS} Agent */

/** @param {Agent} agent */
const folderOf = (agent) => join(CACHE, `${agent}-${CODING_AGENTS[agent].version}`);

/**
 * The file that Node runs to start the agent, which exists only once it is installed.
 * @param {Agent} agent
 */
export function scriptOf(agent) {
  const { name, script } = CODING_AGENTS[agent];
  return join(folderOf(agent), 'node_modules', name, script);
}

/** @param {Agent} agent */
function install(agent) {
  const { name, version } = CODING_AGENTS[agent];
  // An installation that was cut short must not pass for a whole one.
  const partial = `${folderOf(agent)}.part`;
  for (const folder of [partial, folderOf(agent)]) rmSync(folder, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  // None of their code may run outside the tests' sandbox.
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--prefix', partial];
  execFileSync('npm', ['install', ...flags, `${name}@${version}`], { stdio: 'inherit' });
  renameSync(partial, folderOf(agent));
}

if (process.argv[1] === import.meta.filename)
  for (const agent of /** @type {Agent[]} */ (Object.keys(CODING_AGENTS)))
    if (!existsSync(scriptOf(agent))) install(agent);
