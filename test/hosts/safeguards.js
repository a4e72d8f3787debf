// Builds the program with a safeguard taken out, to show that the fault test can fail.
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { bundleServer, ROOT } from '../../scripts/bundle.js';
import { MUTATIONS } from '../simulation/mutations.js';

/** An edit is a file, a text that is there once, and what replaces that. */
export const SAFEGUARDS = {
  stop: MUTATIONS.stop.edits,
  // A write whose executor fell silent is sent again, as a job queue would do.
  doubt: [
    [
      'packages/core/src/execution/next-move.ts',
      'if (!mayResend(write, openOutcome))',
      "if (cause.detail !== 'Its executor fell silent.' && !mayResend(write, openOutcome))",
    ],
    ['services/executor/src/start.ts', 'isRepeatable(proposal, timeoutMs, nowMs)', 'true'],
  ],
};

/** Gives the path of the program. */
export async function buildWithout(name) {
  const outdir = join(ROOT, 'node_modules/.cache/fault-test', name);
  const setup = (bundler) => {
    for (const [file, text, replacement] of SAFEGUARDS[name]) {
      const parts = readFileSync(join(ROOT, file), 'utf8').split(text);
      if (parts.length !== 2) throw new Error(`${file} no longer holds \`${text}\` exactly once.`);
      const contents = parts.join(replacement);
      bundler.onLoad({ filter: new RegExp(`${file}$`) }, () => ({ contents, loader: 'ts' }));
    }
  };
  rmSync(outdir, { recursive: true, force: true });
  cpSync(join(ROOT, 'dist/inbox'), join(outdir, 'inbox'), { recursive: true });
  const entryPoints = { countersign: 'packages/cli/src/main.ts' };
  const outExtension = { '.js': '.mjs' };
  await bundleServer({ entryPoints, outdir, outExtension, plugins: [{ name: 'without', setup }] });
  return join(outdir, 'countersign.mjs');
}
