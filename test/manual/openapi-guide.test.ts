import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, startServing } from '../support/program.ts';
import { codeBlocksOf } from './pages.ts';
import { openTerminal } from './terminal.ts';
import { stepsOf, transcriptReader } from './transcript.ts';

const SHOWN = { api: 'http://127.0.0.1:4000', server: 'http://127.0.0.1:7411' };

test('a reader who follows the OpenAPI guide sees what it shows', async () => {
  const [terminal, transcript] = [openTerminal(), transcriptReader()];
  onTestFinished(() => terminal.close());
  const cwd = await terminal.folder();
  cpSync(join(ROOT, 'examples/openapi'), cwd, { recursive: true });
  const real = {};

  /** The reader leaves the two servers running in terminals of their own. Here each takes any free port. */
  async function run(command, typed) {
    const [, token] = /^TICKETS_TOKEN=(\w+) countersign serve$/.exec(command) ?? [];
    const isApi = command === 'node tickets.mjs';
    if (!isApi && !token) return terminal.run(command.replace(SHOWN.api, real.api), typed);
    const server = isApi
      ? await startServing([], { cwd, program: 'tickets.mjs', env: { PORT: '0' } })
      : await startServing(['serve'], { cwd, env: { TICKETS_TOKEN: token, COUNTERSIGN_PORT: '0' } });
    onTestFinished(() => server.stop());
    real[isApi ? 'api' : 'server'] = server.url;
    if (!isApi) await terminal.run(`export COUNTERSIGN_URL=${server.url}`);
    return server.output.stdout;
  }

  const blocks = codeBlocksOf('docs/guides/gate-an-openapi-api.md');
  expect(blocks.map(({ language }) => language)).toEqual(['console', 'console', 'console', 'console']);
  for (const { command, typed, shown } of blocks.flatMap(({ text }) => stepsOf(text))) {
    const printed = await run(transcript.withRealIds(command), typed);
    const output = printed
      .replaceAll(real.api, SHOWN.api)
      .replaceAll(real.server ?? SHOWN.server, SHOWN.server);
    expect(
      transcript.matches(shown, output),
      `$ ${command}\nThe page shows:\n${shown}\nIt printed:\n${output}`,
    ).toBe(true);
  }
});
