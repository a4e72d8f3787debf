import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServing } from '../support/program.ts';
import { codeBlocksOf } from './pages.ts';
import { openTerminal } from './terminal.ts';
import { stepsOf, transcriptReader } from './transcript.ts';

const DEFAULT_URL = 'http://127.0.0.1:7411';
export const ANY_FREE_PORT = { COUNTERSIGN_PORT: '0' };

/** Saves a page's files, types its commands and compares their output. `setUp` is a command that is typed first. */
export async function followPage(page, { expect, onTestFinished }, setUp = ':') {
  const [terminal, transcript] = [openTerminal(), transcriptReader()];
  onTestFinished(() => terminal.close());
  expect(await terminal.run(setUp)).toBe('');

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
}
