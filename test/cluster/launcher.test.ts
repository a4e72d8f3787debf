import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { newNamespace } from '../kafka/harness.ts';
import { apiClient } from '../support/api-client.ts';
import { businessConfig } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { ROOT, run, startServing } from '../support/program.ts';
import { startTarget } from '../support/target.ts';
import { describeOnKafka, sharedBrokers } from './harness.ts';

const LAUNCHER = join(ROOT, 'infra/cluster/start.js');

function newFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

describeOnKafka('the launcher', [], () => {
  test('one command serves every service behind one origin, and one signal reloads or ends them all', async () => {
    const [cwd, target] = [newFolder(), await startTarget()];
    onTestFinished(target.close);
    writeFileSync(join(cwd, 'countersign.yaml'), businessConfig());
    const env = { ...target.env, COUNTERSIGN_KAFKA_NAMESPACE: newNamespace() };
    const args = ['--port', '0', '--kafka', sharedBrokers().join()];
    const launcher = await startServing(args, { cwd, env, program: LAUNCHER });
    onTestFinished(() => launcher.stop());
    const clientOf = async (name) => {
      const { stdout } = await runCommand(['token', 'create', name], { cwd });
      return apiClient(() => launcher.url, stdout.trim());
    };
    const [bot, reviewer] = await Promise.all(['support-bot', 'reviewer'].map(clientOf));
    const { id } = target.add('orders', { note: '' });
    expect(await reviewer.approve(await bot.propose('set_note', { order_id: id, note: 'x' }))).toMatchObject({
      status: 'executed',
    });

    const closed = businessConfig(({ policy }) => policy.push({ name: 'closed', then: 'deny' }));
    writeFileSync(join(cwd, 'countersign.yaml'), closed);
    launcher.signal('SIGHUP');
    await expect
      .poll(() => bot.propose('get_order', { order_id: id }), { interval: 250 })
      .toMatchObject({ code: 'policy_denied' });

    const pids = new Set([...launcher.output.stderr.matchAll(/"pid":(\d+)/g)].map(([, pid]) => Number(pid)));
    expect(pids.size).toBe(8);
    expect(await launcher.stop()).toBe(0);
    for (const pid of pids) expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  });

  test.each([
    [[], 'There is no configuration at'],
    [['--port', 'x'], '--port takes a number'],
  ])('it says what is wrong with %j', async (args, message) => {
    const { stderr, exitCode } = await run(args, { cwd: newFolder(), program: LAUNCHER });
    expect([exitCode, stderr]).toEqual([1, expect.stringContaining(message)]);
  });
});
