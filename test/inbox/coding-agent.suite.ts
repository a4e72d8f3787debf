import { readFileSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { deploy } from '../support/deployment.ts';
import { seriousFaults } from './accessibility.ts';
import { reviewOf, useBrowser } from './browser.ts';

const STARTER = readFileSync(
  new URL('../../examples/coding-agent/countersign.yaml', import.meta.url),
  'utf8',
);
const PHONE = { width: 390, height: 800 };

const file = (name, before, after) => ({
  path: `/shop/${name}`,
  place: 'project',
  version: null,
  before,
  after,
});

export function codingAgentSuite() {
  let system, agent;
  beforeAll(async () => {
    system = await deploy({ config: STARTER, inProcess: true });
    const [claude] = await system.as('claude-code');
    agent = await claude.handOff({ context: { session: 'one', project: '/shop' } });
  });
  afterAll(() => system?.close());
  const { signedIn } = useBrowser(() => system);

  async function review(action, args) {
    const proposal = await agent.propose(action, args);
    const page = await signedIn('developer', { viewport: PHONE });
    await page.goto(system.url + reviewOf(proposal));
    return { proposal, page, text: await page.locator('main').innerText() };
  }

  test('on a phone, a small edit, what the mode cannot promise and Approve share the first screen', async () => {
    const files = [file('price.ts', 'const cents = 250;\n', 'const cents = 275;\n')];
    const { page, text } = await review('edit_files', { call: 'a', files });
    expect(text).toContain('The agent performs this itself. Countersign cannot make it run exactly this');
    expect(text).not.toMatch(/Recent writes|version:|place/);
    const { y, height } = await page.locator('#approve').boundingBox();
    expect(y + height).toBeLessThan(PHONE.height);
    await page.locator('summary', { hasText: 'Arguments' }).click();
    expect(await page.locator('.folded-card').innerText()).toContain('/shop/price.ts');
  });

  test('each of several files has its name and its own diff, here and on the command line', async () => {
    const files = [
      file('price.ts', 'one\ntwo\n', 'one\n2\n'),
      file('new.ts', null, 'hello\n'),
      file('old.ts', 'gone', null),
      file('__init__.py', null, ''),
    ];
    const { proposal, page, text } = await review('edit_files', { call: 'b', files });
    expect(await page.locator('.diff').allInnerTexts()).toEqual([
      expect.stringMatching(/price\.ts\s+1 line removed, 1 added/),
      expect.stringMatching(/new\.ts\s+Not there before\s+hello/),
      expect.stringMatching(/old\.ts\s+Not there afterwards\s+gone/),
      expect.stringMatching(/__init__\.py\s+Not there before/),
    ]);
    expect(text).not.toMatch(/\[0\]|null/);
    expect(await seriousFaults(page)).toEqual([]);
    const [developer] = await system.as('developer');
    const { stdout } = await system.remote(developer, ['show', proposal.id]);
    expect(stdout).toMatch(/│ File \/shop\/new\.ts\n.*Not there before\n +│ \+ 1 {2}hello/);
  });

  test('an argument that the action does not fold stays in view', async () => {
    const args = { call: 'c', command: 'make', cwd: '/shop', place: 'project', project_paths: [] };
    const { page, text } = await review('run_command', { ...args, options: { sandbox: 'off' } });
    expect(text).toMatch(/sandbox\s+off\s+3 more arguments/);
    expect(await page.locator('.notice.warning:visible').count()).toBe(0);
  });
}
