import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';

const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

const sessions = new WeakMap();

/** Chromium compiles such a script once for a process, but what `page.evaluate` sends once for every document. */
async function loadAxe(page) {
  if (!sessions.has(page)) sessions.set(page, await page.context().newCDPSession(page));
  await sessions.get(page).send('Runtime.evaluate', { expression: `${AXE};undefined` });
}

/** Runs in the page. A rule's impact is fixed, so those that can find only lesser faults need not run. */
async function findSeriousFaults() {
  const { axe } = globalThis;
  const lesser = axe
    .getRules()
    .map(({ ruleId }) => ruleId)
    .filter((id) => ['minor', 'moderate'].includes(axe.utils.getRule(id).impact));
  const rules = Object.fromEntries(lesser.map((id) => [id, { enabled: false }]));
  const { violations } = await axe.run({ rules, resultTypes: ['violations'] });
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

export async function seriousFaults(page) {
  if (!(await page.evaluate("'axe' in window"))) await loadAxe(page);
  return page.evaluate(findSeriousFaults);
}
