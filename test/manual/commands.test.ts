import { describe, test } from 'vitest';
import { ROOT, startServing } from '../support/program.ts';
import { codeBlocksOf, read } from './pages.ts';
import { ANY_FREE_PORT, followPage } from './reader.ts';

const commandsIn = (page, wanted) =>
  codeBlocksOf(page)
    .filter(({ language }) => language === wanted)
    .flatMap(({ text }) => text.trim().split('\n'))
    .map((line) => line.replace(/ +#.*/, ''));

describe.concurrent('a reader who follows the page', () => {
  test.for(['README.md', 'docs/start/tutorial.md'])('sees what %s shows', (page, context) =>
    followPage(page, context),
  );

  test('gets a shop with waiting proposals from `pnpm start`', async ({ expect, onTestFinished }) => {
    // The script builds first, which was done before the tests began.
    const lastCommand = JSON.parse(read('package.json')).scripts.start.split(' && ').at(-1);
    const [, program, ...args] = lastCommand.split(' ');
    const demo = await startServing(args, { program, cwd: ROOT, env: ANY_FREE_PORT });
    onTestFinished(() => demo.stop());
    await expect.poll(() => demo.output.stdout).toContain('Ctrl-C ends the demo');
    expect(demo.output.stdout.match(/ pending /g)).toHaveLength(3);
    expect(demo.output.stdout).toContain(`${demo.url}/inbox/sign-in/link`);
  });
});

test('the pages hold no other command that goes untested', ({ expect }) => {
  expect(commandsIn('README.md', 'sh')).toEqual([
    'npx -y pnpm@10 start',
    // This is what runs these tests, and test/install packs and installs.
    'npx -y pnpm@10 test',
    'npm install --global "$(npm pack --silent)"',
  ]);
  expect(commandsIn('docs/start/tutorial.md', 'sh')).toEqual([]);
});
