// Measures export, verify and rebuild on a generated log: node test/audit/benchmark.js EVENTS FOLDER [STEP...]
import { spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdtempSync, openSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';

const [eventCount, folder, ...chosen] = process.argv.slice(2);
if (!folder) throw new Error('Give a number of events, and a folder with 5 GB free for each million.');
const root = resolve(import.meta.dirname, '../..');
const [data, exported] = [resolve(folder, 'data'), resolve(folder, 'export.jsonl')];

// A copy of the program, since a test run meanwhile would rebuild the original.
const copy = mkdtempSync(join(tmpdir(), 'countersign-benchmark-'));
process.on('exit', () => rmSync(copy, { recursive: true }));
for (const name of ['dist', 'package.json']) cpSync(join(root, name), join(copy, name), { recursive: true });
symlinkSync(join(root, 'node_modules'), join(copy, 'node_modules'));

if (!existsSync(data)) {
  const outfile = join(copy, 'generate-log.js');
  const external = Object.keys(JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).dependencies);
  const entryPoints = [join(import.meta.dirname, 'generate-log.ts')];
  await build({ entryPoints, outfile, external, bundle: true, format: 'esm', platform: 'node' });
  await (await import(pathToFileURL(outfile))).generateLog(data, Number(eventCount));
}

const REPORT_USAGE = `data:text/javascript,import { writeSync } from 'node:fs';
  process.on('exit', () => writeSync(3, JSON.stringify(process.resourceUsage())));`;

const STEPS = {
  export: ['export'],
  'verify-file': ['verify', exported],
  'verify-store': ['verify'],
  rebuild: ['rebuild'],
};

for (const [step, args] of Object.entries(STEPS)) {
  if (chosen.length > 0 && !chosen.includes(step)) continue;
  const program = ['--import', REPORT_USAGE, join(copy, 'dist/countersign.js')];
  const stdout = step === 'export' ? openSync(exported, 'w') : 'inherit';
  const startedAtMs = performance.now();
  const { status, output } = spawnSync(process.execPath, [...program, 'audit', ...args, '--data', data], {
    stdio: ['ignore', stdout, 'inherit', 'pipe'],
  });
  if (status !== 0) throw new Error(`${step} failed.`);
  const { maxRSS, userCPUTime, systemCPUTime } = JSON.parse(output[3]);
  console.log({
    step,
    peakMegabytes: Math.round((maxRSS * 1024) / 1e6),
    cpuSeconds: Math.round((userCPUTime + systemCPUTime) / 1e5) / 10,
    wallSeconds: Math.round((performance.now() - startedAtMs) / 100) / 10,
  });
}
