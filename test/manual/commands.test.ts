import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'vitest';
import { ROOT, startServing } from '../support/program.ts';
import { codeBlocksOf, read } from './pages.ts';
import { openTerminal } from './terminal.ts';
import { stepsOf, transcriptReader } from './transcript.ts';

const DEFAULT_URL = 'http://127.0.0.1:7411';
const ANY_FREE_PORT = { COUNTERSIGN_PORT: '0' };

const commandsIn = (page, wanted) =>
  codeBlocksOf(page)
    .filter(({ language }) => language === wanted)
    .flatMap(({ text }) => text.trim().split('\n'))
    .map((line) => line.replace(/ +#.*/, ''));

describe.concurrent('a reader who follows the page', () => {
  test.for(['README.md', 'docs/start/tutorial.md'])(
    'sees what %s shows',
    async (page, { expect, onTestFinished }) => {
      const [terminal, transcript] = [openTerminal(), transcriptReader()];
      onTestFinished(() => terminal.close());

      /** The reader leaves this running in a terminal of its own. */
      async function serve(command) {
        const options = { cwd: await terminal.folder(), env: ANY_FREE_PORT };
        const server = await startServing(command.split(' ').slice(1), options);
        onTestFinished(() => server.stop());
        await terminal.run(`export COUNTERSIGN_URL=${server.url}`);
        return server.output.stdout.replace(server.url, DEFAULT_URL);
      }

      for (const { language, file, text } of codeBlocksOf(page)) {
        if (file) writeFileSync(join(await terminal.folder(), file), text);
        for (const { command, typed, shown } of language === 'console' ? stepsOf(text) : []) {
          const output = command.startsWith('countersign serve')
            ? await serve(command)
            : await terminal.run(transcript.withRealIds(command), typed);
          const difference = `$ ${command}\nThe page shows:\n${shown}\nIt printed:\n${output}`;
          expect(transcript.matches(shown, output), difference).toBe(true);
        }
      }
    },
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
