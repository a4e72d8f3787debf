// What a coding agent's allowed call costs, beside an empty Node. The method is in docs/internals/benchmarks.md.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { percentile, rounded } from './harness/figures.js';
import { DATA_FOLDER } from './harness/settings.js';

const [WARM_UP, ROUNDS] = [20, Number(process.env.BENCH_ROUNDS ?? 200)];
const MS_PER_CLOCK_TICK = 10;
const PROGRAM = join(import.meta.dirname, '../../dist/countersign.js');

const home = mkdtempSync(join(DATA_FOLDER, 'countersign-bench-'));
const project = join(home, 'project');
const config = join(home, '.config/countersign/countersign.yaml');
const options = { cwd: project, env: { HOME: home, CLAUDE_PROJECT_DIR: project } };
mkdirSync(project);
writeFileSync(join(project, 'README.md'), 'Hello.\n');
const init = (...flags) =>
  execFileSync(process.execPath, [PROGRAM, 'init', '--for', 'claude-code', ...flags], options);
init();
const server = spawn(process.execPath, [PROGRAM, 'serve', '--config', config, '--port', '0'], {
  ...options,
  stdio: ['ignore', 'pipe', 'ignore'],
});

/** Of the children that have ended, which leaves out the server. */
function childrenCpuMs() {
  const [user, system] = readFileSync('/proc/self/stat', 'utf8')
    .split(') ')[1]
    .split(' ')
    .slice(13)
    .map(Number);
  return (user + system) * MS_PER_CLOCK_TICK;
}

function timed(command, input) {
  const [cpuMs, startMs] = [childrenCpuMs(), performance.now()];
  const output = execFileSync('/bin/sh', ['-c', command], { ...options, input, encoding: 'utf8' });
  return { output, wallMs: performance.now() - startMs, cpuMs: childrenCpuMs() - cpuMs };
}

try {
  init('--url', /http:\S+/.exec(await once(server.stdout, 'data'))[0]);
  const { hooks } = JSON.parse(readFileSync(join(home, '.claude/settings.json'), 'utf8'));
  const runs = { node: [], before: [], after: [] };
  for (let round = -WARM_UP; round < ROUNDS; round++) {
    const call = { session_id: 'bench', cwd: project, tool_name: 'Bash', tool_use_id: `call${round}` };
    const hook = (event) =>
      timed(
        hooks[event][0].hooks[0].command,
        JSON.stringify({ ...call, hook_event_name: event, tool_input: { command: 'cat README.md' } }),
      );
    const node = timed(`'${process.execPath}' -e 0 || exit 1`);
    const [before, after] = [hook('PreToolUse'), hook('PostToolUse')];
    if (!before.output.includes('"allow"')) throw new Error(`The call was not allowed: ${before.output}`);
    if (round >= 0) for (const [name, run] of Object.entries({ node, before, after })) runs[name].push(run);
  }
  for (const [name, all] of Object.entries(runs)) {
    const medianMs = rounded(
      percentile(
        all.map(({ wallMs }) => wallMs),
        0.5,
      ),
    );
    const meanCpuMs = rounded(all.reduce((sum, { cpuMs }) => sum + cpuMs, 0) / all.length);
    console.log(JSON.stringify({ measure: 'hook', name, medianMs, meanCpuMs }));
  }
} finally {
  if (server.kill()) await once(server, 'exit');
  rmSync(home, { recursive: true });
}
