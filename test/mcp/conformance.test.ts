import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { ROOT } from '../support/program.ts';

const NODE =
  process.env.CONFORMANCE_NODE ?? (parseInt(process.versions.node) >= 22 ? process.execPath : undefined);
const SUITE = join(ROOT, 'test/node_modules/@modelcontextprotocol/conformance/dist/index.js');
const EXPECTED = parse(readFileSync(join(import.meta.dirname, 'conformance-failures.yaml'), 'utf8'));

/** The suite cannot send a token, so this adds one and passes on all else, the Host header included. */
async function startTokenProxy(url, token) {
  const proxy = createServer((incoming, outgoing) => {
    const headers = { ...incoming.headers, authorization: `Bearer ${token}` };
    const onward = request(`${url}/mcp`, { method: incoming.method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    outgoing.on('close', () => onward.destroy());
    incoming.pipe(onward).on('error', () => outgoing.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return proxy;
}

/** Plays a person who takes as many seconds to approve as the suite asks its job to last. */
async function approveWhatIsDue(reviewer) {
  for (const proposal of (await reviewer.get('/v1/proposals?status=pending')).items) {
    const { args, proposedAt } = await reviewer.read(proposal);
    if (Date.now() > Date.parse(proposedAt) + 1000 * (args.seconds ?? 1)) await reviewer.vote(proposal);
  }
}

describe.skipIf(!NODE)('the official conformance suite (needs Node 22 or later, or CONFORMANCE_NODE)', () => {
  let system, proxy, reviewer;
  beforeAll(async () => {
    const upstream = join(import.meta.dirname, 'conformance-upstream.js');
    const { stdout } = await runCommand(['import', 'mcp', '--', process.execPath, upstream]);
    // What the suite expects to become a task asks a person.
    const policy = `  - { name: all, then: allow }
  - { name: tasks, when: "action.name in ['slow_compute', 'failing_job']", then: ask }`;
    // The suite calls many tools that do not exist, which would trip a breaker.
    system = await deploy({ config: `${stdout}${policy}\nbreakers: []\n`, inProcess: true });
    const clients = await system.as('assistant', 'reviewer');
    proxy = await startTokenProxy(system.url, clients[0].token);
    reviewer = clients[1];
  });
  afterAll(async () => {
    proxy?.close();
    await system?.close();
  });

  it.each(Object.keys(EXPECTED))('fails for %s only where a reason is given', async (revision) => {
    const results = join(system.folder, revision);
    const url = `http://127.0.0.1:${proxy.address().port}/mcp`;
    const suite = execFile(NODE, [SUITE, 'server', '--url', url, '--requirements', revision, '-o', results]);
    await expect
      .poll(() => approveWhatIsDue(reviewer).then(() => suite.exitCode), { interval: 300, timeout: 110_000 })
      .not.toBeNull();

    const checks = readdirSync(results).flatMap((folder) => {
      const scenario = folder.replace(/^server-|-\d{4}-\d\d-\d\dT.*$/g, '');
      const made = JSON.parse(readFileSync(join(results, folder, 'checks.json'), 'utf8'));
      return made.map((check) => ({ ...check, name: `${scenario}:${check.id}` }));
    });
    const failures = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    const excuses = Object.values(EXPECTED[revision]).flat();
    const covers = (excuse, { name }) => `${name}:`.startsWith(`${excuse}:`);
    expect(
      failures
        .filter((failure) => !excuses.some((excuse) => covers(excuse, failure)))
        .map(({ name, errorMessage }) => `${name} ${errorMessage}`),
    ).toEqual([]);
    expect(excuses.filter((excuse) => !failures.some((failure) => covers(excuse, failure)))).toEqual([]);
    expect(checks).toContainEqual(
      expect.objectContaining({ id: 'tools-call-with-progress', status: 'SUCCESS' }),
    );
  });
});
