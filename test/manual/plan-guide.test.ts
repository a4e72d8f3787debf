import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { startShop } from '../../examples/refunds/shop.js';
import { hasPython, preparePython, PYTHON_ENV, PYTHON_NEEDED, PYTHON_PACKAGE } from '../../scripts/python.js';
import { connect } from '../mcp/clients.ts';
import { deploy } from '../support/deployment.ts';
import { ROOT } from '../support/program.ts';
import { codeBlocksOf, configurationsOf } from './pages.ts';

const blockIn = (wanted) =>
  codeBlocksOf('docs/guides/propose-a-plan.md').find(({ language }) => language === wanted).text;

let shop, system, bot, reviewer;
beforeAll(async () => {
  const env = { SHOP_READ_TOKEN: 'read-secret', SHOP_WRITE_TOKEN: 'write-secret' };
  shop = await startShop({ port: 0, readToken: env.SHOP_READ_TOKEN, writeToken: env.SHOP_WRITE_TOKEN });
  const [written] = configurationsOf('docs/guides/gate-an-http-api.md');
  const config = written.replace('http://127.0.0.1:4000', shop.url) + blockIn('yaml');
  system = await deploy({ config, env, inProcess: true });
  [bot, reviewer] = await system.as('support-bot', 'reviewer');
});
afterAll(() => system?.close().finally(shop.close));

const approve = async (id) => reviewer.vote(await reviewer.read({ id }));
const latestRefund = () => [...shop.refunds.values()].at(-1).id;

async function expectExampleToRun(program, args, options) {
  const env = { ...options.env, COUNTERSIGN_URL: system.url, COUNTERSIGN_TOKEN: bot.token };
  const script = spawn(program, args, { ...options, env, stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void script.kill());
  const lines = createInterface(script.stdout)[Symbol.asyncIterator]();
  const [id, status] = (await lines.next()).value.split(' ');
  expect(status).toBe('pending');
  await approve(id);
  expect((await lines.next()).value).toBe(`done ${latestRefund()}`);
  expect(shop.orders.get('1042').note).toBe(latestRefund());
}

test('the example in TypeScript runs as written', () =>
  expectExampleToRun(process.execPath, ['--input-type=module', '--eval', blockIn('js')], {
    cwd: join(ROOT, 'test'),
  }));

test.skipIf(!hasPython)(
  `the example in Python runs as written (needs ${PYTHON_NEEDED})`,
  { timeout: 900_000 },
  async () =>
    expectExampleToRun(await preparePython(), ['-c', blockIn('python')], {
      cwd: join(PYTHON_PACKAGE, 'src'),
      env: PYTHON_ENV,
    }),
);

test('the body runs over HTTP, and its steps over MCP', async () => {
  const body = JSON.parse(blockIn('json'));
  const { id } = await bot.post('/v1/plans?wait=25', body);
  await approve(id);
  expect(await bot.get(`/v1/plans/${id}?wait=25`)).toMatchObject({ final: true, outcome: 'done' });

  const { hold } = await connect('v2', system.url, bot);
  const held = await hold('countersign_plan', { steps: body.steps });
  await approve(held.id);
  expect((await held.result).structuredContent.outcome).toBe('done');
  expect(shop.orders.get('1042').note).toBe(latestRefund());
});
