import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { runCommand } from '../support/command.ts';
import { deploy } from '../support/deployment.ts';
import { latch } from '../support/target.ts';
import { answer, target, tokenEndpoint } from './parts.ts';

const changing = (name) => ({
  effect: 'irreversible',
  connection: 'shop',
  args: { type: 'object', properties: {} },
  target: name,
  observe: { order: { get: '/orders/1' } },
  apply: { post: '/orders/1' },
  recovery: { owner: 'ann', instructions: 'Put it back.' },
});

test('a write without a token waits while its approval lasts, heeds a stop, and has one effect', async () => {
  const issuer = await tokenEndpoint();
  const shop = await target(issuer.accepts);
  const write = issuer.clientFor('writer', { client_secret: '${WRITE_SECRET}' });
  const config = JSON.stringify({
    version: 1,
    agents: { bot: { actions: ['change', 'hurry'], targets: ['**'] } },
    people: { ann: { roles: ['approver', 'operator'] } },
    connections: { shop: { type: 'http', url: shop.url, read: issuer.clientFor('reader'), write } },
    actions: { change: changing('change'), hurry: changing('hurry') },
    policy: [{ name: 'brief', when: "action.name == 'hurry'", then: 'ask', expires: '3s' }],
  });
  const env = { WRITE_SECRET_FILE: join(folderWith(), 'secret') };
  const system = await deploy({ config, env, inProcess: true });
  onTestFinished(() => system.close());
  const [bot, ann] = await system.as('bot', 'ann');
  async function approved(action = 'change') {
    const proposal = await bot.propose(action, {});
    await ann.vote(proposal);
    return proposal;
  }
  const told = (proposal) => expect.poll(async () => (await bot.read(proposal)).message);
  expect(system.logs()).toContain('WRITE_SECRET_FILE: The file');

  const first = await approved();
  await told(first).toContain('secret cannot be read. Nothing was sent. It has not run yet');
  issuer.instead = (_, response) => (answer(response, 503), true);
  writeFileSync(env.WRITE_SECRET_FILE, 'secret of writer');
  expect(await bot.outcome(await approved('hurry'))).toMatchObject({ outcome: 'none' });
  await told(first).toContain('the token endpoint answered 503');
  issuer.instead = undefined;
  expect(await bot.outcome(first)).toMatchObject({ status: 'executed', digest: first.digest });

  issuer.valid.delete(shop.effects[0]);
  const [asked, released] = [latch(), latch()];
  issuer.instead = () => (asked.open(), released.opened);
  const second = await approved();
  await asked.opened;
  const stop = await ann.stop();
  expect(await bot.outcome(second)).toMatchObject({ status: 'stopped', outcome: 'none' });
  released.open();
  await ann.resume(stop);
  expect(await bot.outcome(await approved())).toMatchObject({ status: 'executed' });
  expect(shop.effects).toHaveLength(2);
});

test("preparing a cluster gives the write credential's file only to the executor", async () => {
  const credentials = ['read', 'write'].map((use) => [
    use,
    { headers: { authorization: `\${${use.toUpperCase()}}` } },
  ]);
  const shop = { type: 'http', url: 'https://shop.example', ...Object.fromEntries(credentials) };
  const cwd = folderWith({ 'countersign.yaml': JSON.stringify({ version: 1, connections: { shop } }) });
  const env = { READ_FILE: '/secrets/read', WRITE_FILE: '/secrets/write' };
  expect(await runCommand(['cluster', 'prepare', 'out'], { cwd, env })).toMatchObject({
    exitCode: 0,
    stderr: '',
  });
  const filesOf = (service) =>
    readFileSync(join(cwd, 'out', service, 'service.env'), 'utf8').match(/\w+_FILE/g);
  expect(['proposer', 'executor', 'approval'].map(filesOf)).toEqual([
    ['READ_FILE'],
    ['READ_FILE', 'WRITE_FILE'],
    null,
  ]);
});
