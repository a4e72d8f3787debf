import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { readDatabase } from '../../examples/retail/records.js';
import { senderTo } from '../../examples/retail/sender.js';
import { startShop } from '../../examples/retail/shop.js';
import { CONFIG, DATABASE } from '../../examples/retail/system.js';
import { deploy } from '../support/deployment.ts';

/** As the example's `startRetail`, but in this process, for the tests that are about its rules. */
export async function deployRetail(database = DATABASE) {
  const [readToken, writeToken] = [randomUUID(), randomUUID()];
  const shop = await startShop({ database: await readDatabase(database), readToken, writeToken });
  const deployment = await deploy({
    inProcess: true,
    config: readFileSync(CONFIG, 'utf8'),
    env: { SHOP_URL: shop.url, SHOP_READ_TOKEN: readToken, SHOP_WRITE_TOKEN: writeToken },
  });
  const clients = await deployment.as('support-bot', 'reviewer', 'oncall');
  const [starter, reviewer, oncall] = clients.map(({ token }) => token);
  return {
    url: deployment.url,
    shop,
    tokens: { starter, reviewer, oncall },
    send: senderTo(deployment.url),
    stop: () => deployment.close().finally(shop.close),
  };
}
