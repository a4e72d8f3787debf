import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CREDENTIAL_PRINTS } from '@countersign/core';
import { createLogger } from '@countersign/process';
import { expect, onTestFinished, test } from 'vitest';
import { stringify } from 'yaml';
import { folderWith } from '../../packages/connectors/src/connection.fixture.ts';
import { startSystem } from '../../packages/host/src/system.ts';
import { target, tokenEndpoint } from '../credentials/parts.ts';
import { deploy } from '../support/deployment.ts';
import { echoesOf } from './outside.ts';
import { markOf, namesFound } from './search.ts';

/** Its signs break up every long run of letters and digits. */
const RANDOM_KEY = 'Qx7pLm2+vT9aZ/Kd4+/sYwE1+bnR/8uHc';
const KEY_IN_HEADER = { headers: { authorization: 'Bearer ${KEY}' } };

const configurationFor = (url, write) =>
  stringify({
    version: 1,
    people: { ann: { roles: ['approver', 'operator', 'auditor'] } },
    agents: { bot: { owner: 'ann', actions: ['change'], targets: ['order/*'] } },
    connections: { shop: { type: 'http', url, write } },
    actions: {
      change: {
        effect: 'irreversible',
        connection: 'shop',
        args: { type: 'object', properties: {} },
        target: 'order/1',
        observe: { order: { get: '/orders/1' } },
        apply: { post: '/orders/1' },
        recovery: { owner: 'ann', instructions: 'Put it back.' },
      },
    },
    policy: [{ name: 'all', when: 'true', then: 'allow' }],
  });

/** Starts an executor that shares only the log with the other services. */
async function startExecutor({ folder }, env) {
  const [data, own] = [join(folder, '.countersign'), folderWith()];
  cpSync(join(data, 'keys'), join(own, 'keys'), {
    recursive: true,
    filter: (path) => !path.includes('witness'),
  });
  const options = { config: join(folder, 'countersign.yaml'), data: own, store: join(data, 'log.db') };
  const serving = { only: ['executor', 'projector'], host: '127.0.0.1', port: 0 };
  return startSystem({ ...options, ...serving }, env, createLogger('silent'));
}

test.for(['token', 'key'])(
  'a %s that one executor sent is removed by the proposer and by the next executor',
  async (kind) => {
    const [issuer, shop, key] = [await tokenEndpoint(), await target(), RANDOM_KEY];
    const write = kind === 'token' ? issuer.clientFor('writer') : KEY_IN_HEADER;
    const system = await deploy({ config: configurationFor(shop.url, write), inProcess: true });
    onTestFinished(() => system.close());
    const [bot, ann] = await system.as('bot', 'ann');
    await system.topology.stopExecutors({});

    async function changeWith(env) {
      const executor = await startExecutor(system, env);
      return bot
        .propose('change', {})
        .then((proposal) => bot.outcome(proposal))
        .finally(() => executor.stop());
    }
    await changeWith({ KEY: key });
    const [sent] = shop.effects;
    shop.body = () => ({ lastWriter: echoesOf(sent) });
    const second = await changeWith({ KEY: markOf('next') });

    expect(second).toMatchObject({ status: 'executed' });
    expect(new Set(shop.effects).size).toBe(2);
    const record = JSON.stringify(await ann.events(second));
    expect(record).toContain('[redacted]');
    expect(namesFound({ sent }, [record, JSON.stringify(second), system.logs()])).toEqual([]);
    expect(await system.verify()).toMatchObject({ ok: true });
  },
);

test('keys from a file are removed after a restart, though they were replaced and never sent', async () => {
  const [shop, file] = [await target(), join(folderWith(), 'key')];
  const keys = { first: markOf('first'), second: markOf('second') };
  writeFileSync(file, keys.first);
  const system = await deploy({
    config: configurationFor(shop.url, KEY_IN_HEADER),
    env: { KEY_FILE: file },
    inProcess: true,
  });
  onTestFinished(() => system.close());
  writeFileSync(file, keys.second);
  await expect
    .poll(() => system.inLog(({ reader }) => reader.fold(CREDENTIAL_PRINTS), 'read'))
    .toMatchObject({ head: { revision: 1 } });
  await system.restart(() => writeFileSync(file, markOf('third')));

  shop.body = () => keys;
  const [bot, ann] = await system.as('bot', 'ann');
  const done = await bot.outcome(await bot.propose('change', {}));
  expect(done).toMatchObject({
    status: 'executed',
    result: { first: expect.stringContaining('[redacted]') },
  });
  expect(namesFound(keys, [JSON.stringify(await ann.events(done))])).toEqual([]);
});
