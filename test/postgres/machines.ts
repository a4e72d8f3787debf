import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createLogger } from '@countersign/process';
import { onTestFinished } from 'vitest';
import { startSystem } from '../../packages/host/src/system.ts';
import { apiClient } from '../support/api-client.ts';
import { businessConfig } from '../support/business.ts';
import { runCommand } from '../support/command.ts';
import { startTarget } from '../support/target.ts';

/** Machines that share only a configuration and a target. Each is a data folder, served in the test's own process. */
export async function newSite(edit?) {
  const folder = mkdtempSync(join(tmpdir(), 'countersign-test-'));
  const [config, target, running] = [join(folder, 'countersign.yaml'), await startTarget(), new Set()];
  const text = businessConfig((document) => {
    // Too few others could approve for this agent, and every start would warn of that.
    delete document.agents['second-bot'].owner;
    edit?.(document);
  });
  writeFileSync(config, text);
  onTestFinished(async () => {
    await Promise.all([...running].map((machine) => machine.stop()));
    target.close();
    rmSync(folder, { recursive: true });
  });

  function machine(name, store?) {
    const data = join(folder, name);
    const lines = [];
    let system;
    const self = {
      data,
      store,
      lines,
      command: (args, env = {}) =>
        runCommand([...args, '--data', data], {
          cwd: folder,
          env: { COUNTERSIGN_STORE: self.store, ...env },
        }),
      token: async (person) => (await self.command(['token', 'create', person])).stdout.trim(),
      as: (token) => apiClient(() => system.url, token),
      readiness: () => self.as(undefined).get('/readyz'),
      async start(only?) {
        const logger = createLogger('warn', { write: (line) => lines.push(line) });
        system = await startSystem(
          { config, data, store: self.store, host: '127.0.0.1', port: 0, only },
          target.env,
          logger,
        );
        running.add(self);
        return self;
      },
      stop: () => running.delete(self) && system.stop(),
      /** Another machine, which gets a copy of the keys and nothing else. */
      another(otherName, otherStore = self.store) {
        cpSync(join(data, 'keys'), join(folder, otherName, 'keys'), { recursive: true });
        return machine(otherName, otherStore);
      },
    };
    return self;
  }

  return {
    folder,
    target,
    machine,
    /** Proposes a refund on a new order. It waits for a reviewer. */
    async refund(bot, more?) {
      const order = target.add('orders', { state: 'paid', total_cents: 9000, refunded_cents: 0, note: '' });
      return {
        order,
        ...(await bot.propose('refund_order', { order_id: order.id, amount_cents: 100 }, more)),
      };
    },
  };
}

/** Tokens for an agent, a reviewer and an operator. */
export const tokensFrom = async ({ token }) => [
  await token('support-bot'),
  await token('reviewer'),
  await token('oncall'),
];
