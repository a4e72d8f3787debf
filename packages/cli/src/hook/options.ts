import { homedir } from 'node:os';
import { join } from 'node:path';

export const AGENT_NAMES = ['claude-code', 'codex', 'gemini', 'cursor'] as const;

export type AgentName = (typeof AGENT_NAMES)[number];

export const DEFAULT_URL = 'http://127.0.0.1:7411';
export const DEFAULT_WAIT_SECONDS = 300;
export const MAX_WAIT_SECONDS = 3600;
/** How long past its wait the hook may run. The agent's own time-out, which may fail open, is set well beyond this. */
export const GRACE_SECONDS = 20;

export const defaultFolder = (env: NodeJS.ProcessEnv): string =>
  join(env.XDG_CONFIG_HOME || join(env.HOME || homedir(), '.config'), 'countersign');

export const tokenFileOf = (folder: string, agent: AgentName): string =>
  join(folder, 'hooks', `${agent}.token`);

/** For Gemini, whose command line keeps standard error for a denial of its own. */
export const FAIL_AS_JSON = '--fail-as-json';
