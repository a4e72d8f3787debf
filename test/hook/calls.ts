import { createServer } from 'node:http';
import { expect, onTestFinished } from 'vitest';
import { SETTINGS } from './workplace.ts';

export const AGENTS = Object.keys(SETTINGS);
export const WAITING = { waitSeconds: 30 };
export const patchOf = (...lines) => ({ command: ['*** Begin Patch', ...lines, '*** End Patch'].join('\n') });

export async function listen(answer) {
  const server = createServer(answer);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}`;
  const close = () => new Promise((resolve) => server.close(resolve).closeAllConnections());
  onTestFinished(close);
  return { url, close };
}

export async function edit({ developer }, proposal, changes) {
  const args = { ...proposal.args, ...changes };
  const revision = await developer.post(`/v1/proposals/${proposal.id}/revise?wait=30`, { args });
  expect(await developer.vote(revision)).toMatchObject({ status: 'approved' });
  return revision;
}
