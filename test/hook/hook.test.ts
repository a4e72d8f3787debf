import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/program.ts';
import { agentSuite } from './agent.suite.ts';
import { AGENTS, WAITING } from './calls.ts';
import { failsClosedSuite } from './fails-closed.suite.ts';
import { fileEditSuite } from './file-edit.suite.ts';
import { recordSuite } from './record.suite.ts';
import { starterSuite } from './starter.suite.ts';
import { openWorkplace } from './workplace.ts';

// The suites share one server and one project, which are filled in here.
const place = {};
beforeAll(async () => {
  Object.assign(place, await openWorkplace());
  place.write('README.md', 'A shop.\n');
  place.write('src/a b.js', 'export {};\n');
  place.write('.env', 'KEY=1\n');
  symlinkSync(join(place.system.folder, 'hooks/codex.token'), join(place.project, 'notes.txt'));
  symlinkSync(place.system.folder, join(place.project, 'docs'));
});
afterAll(() => place.close());

describe.for(AGENTS)('%s', (agent) => agentSuite(place, agent));
describe('the starter', () => starterSuite(place));
describe('the record', () => recordSuite(place));
describe('a file edit', () => fileEditSuite(place));
describe('the hook fails closed', () => failsClosedSuite(place));

test('a call whose budget is used up while it waits goes on waiting, and runs once that is approved too', async () => {
  const starter = readFileSync(join(ROOT, 'examples/coding-agent/countersign.yaml'), 'utf8');
  onTestFinished(() => place.system.reconfigure(starter));
  const budget = '{ name: budget, actions: [run_command], max: 1, window: 1h, then: ask, role: lead }';
  const withLead = starter.replace('people:\n', 'people:\n  lena: { roles: [lead] }\n');
  await place.system.reconfigure(`${withLead}\nlimits: [${budget}]\n`);
  const talk = place.converse('codex');
  const verdict = talk.shell('npm publish').before(WAITING);
  const proposal = await place.developer.until((await talk.recorded(1))[0], 'pending');
  expect(await talk.shell('ls').before()).toMatchObject({ runs: true });
  await place.developer.vote(proposal);
  await place.developer.until(proposal, 'pending');
  await (await place.system.withNewToken('lena')).vote(proposal);
  expect(await verdict).toMatchObject({ runs: true });
});

test('all of that tripped no breaker, and the log verifies', async () => {
  expect(await place.developer.stops()).toEqual([]);
  expect(await place.system.verify()).toMatchObject({ ok: true });
});
