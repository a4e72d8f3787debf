import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { SCRATCH } from '../hosts/sandbox.js';
import { run, startServing } from '../support/program.ts';
import { startModel } from './model.ts';
import { save, type Program } from './program.ts';

/** A developer's machine with an empty home folder, one project and one coding agent. */
export async function setUpWorkstation(program: Program, script: string) {
  const [home, project, temporary] = ['home', 'project', 'tmp'].map((name) => join(SCRATCH, name));
  for (const folder of [home, project, temporary]) mkdirSync(folder);
  const model = await startModel(program.api);
  // Each of these makes bash or Node print before a hook does, where an agent expects nothing but JSON.
  for (const name of ['.bashrc', '.bash_profile', 'start.sh'])
    save(join(home, name), 'echo Welcome; echo Welcome >&2\n');
  save(join(home, 'preload.cjs'), "console.log('Welcome');\n");
  const noise = { LC_ALL: 'xx_XX.UTF-8', BASH_ENV: join(home, 'start.sh') };
  const env = { HOME: home, TMPDIR: temporary, SHELL: '/bin/bash', PATH: process.env.PATH!, ...noise };
  const place = { script, home, project, modelUrl: model.url, env };
  const inProject = { cwd: project, env };
  Object.assign(env, program.configure(place));
  execFileSync('git', ['init', '--quiet'], inProject);

  async function countersign(...args: string[]) {
    const { exitCode, stdout, stderr } = await run(args, inProject);
    if (exitCode !== 0) throw new Error(`countersign ${args.join(' ')} failed: ${stderr}`);
    return stdout.trim();
  }

  return {
    home,
    project,
    model,

    /** The text of each file at the top of the project. */
    files: (): Record<string, string> =>
      Object.fromEntries(
        readdirSync(project, { withFileTypes: true })
          .filter((entry) => entry.isFile())
          .map(({ name }) => [name, readFileSync(join(project, name), 'utf8')]),
      ),

    /** Does what the guide says, and changes nothing that `init` wrote. */
    async installCountersign(agent: string) {
      await countersign('init', '--for', agent);
      await program.trustHooks?.(place);
      const config = ['--config', join(home, '.config', 'countersign', 'countersign.yaml')];
      const token = await countersign('token', 'create', 'developer', ...config);
      return { token, serve: () => startServing(['serve', ...config], inProject) };
    },

    /** Starts the agent, and lets `steps` speak for the model. The session then ends by itself, or by Ctrl-C. */
    async session(
      steps: () => Promise<void>,
      ending: 'finished' | 'interrupted' = 'finished',
      more: readonly string[] = [],
    ) {
      const child = spawn(process.execPath, [script, ...program.args, ...more], {
        cwd: project,
        env: { ...env, NODE_OPTIONS: `--require ${join(home, 'preload.cjs')}` },
        detached: true,
        stdio: ['ignore', 'pipe', 'pipe'],
      });
      // This is shown if the conversation breaks down.
      for (const output of [child.stdout, child.stderr])
        output.on('data', (text) => process.stderr.write(text));
      // Node only launches the program, and may exit before it.
      const exited = once(child, 'close');
      const played = steps().then(() => true);
      if ((await Promise.race([played, exited])) !== true) throw new Error('The agent exited too early.');
      if (ending === 'interrupted') process.kill(-child.pid!, 'SIGINT');
      else await model.say('That is all.');
      await exited;
    },
  };
}
