import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { apiClient } from '../support/api-client.ts';
import { inProcessTopology } from '../support/in-process.ts';
import { startTarget } from '../support/target.ts';

/** A server and a target for one case, on a copy of a frozen folder. */
export async function serveFrozen(frozen, { targetPort = 0, variables = {} } = {}) {
  const cwd = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  cpSync(frozen, cwd, { recursive: true });
  // Another run on this machine may have the port for the length of a file.
  const target = await vi.waitFor(() => startTarget(targetPort), { timeout: 100_000 });
  const server = inProcessTopology({ folder: cwd, instances: 1, data: join(cwd, 'data') });
  onTestFinished(async () => {
    await server.close();
    target.close();
    rmSync(cwd, { recursive: true });
  });
  const start = () => server.start({ ...target.env, ...variables });
  await start();
  const { throwAwayTokens } = JSON.parse(readFileSync(join(cwd, 'expected.json'), 'utf8'));
  const url = () => server.urls()[0];
  return {
    ...{ cwd, target, url },
    as: (name) => apiClient(url, throwAwayTokens[name]),
    async restart(meanwhile) {
      await server.stop();
      await meanwhile();
      await start();
    },
  };
}
