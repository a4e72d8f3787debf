import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

export const PROGRAM = join(import.meta.dirname, '../../dist/countersign.js');

const RESTART_PAUSE_MS = 1000;
const STOP_TIMEOUT_MS = 30_000;

const children = new Set();
process.once('exit', () => children.forEach((child) => child.kill('SIGKILL')));

/** One process of a service. Once it has served, it is started again whenever it ends by itself. */
export class Instance {
  /** Where it listens, while it does. */
  url;
  #isWanted = false;
  #child;
  #closed;
  #restart;
  #onReloaded;

  /** `describe` gives the process's `args` and `env`, afresh for each start. */
  constructor(name, describe, onLine) {
    Object.assign(this, { name, describe, onLine });
  }

  get pid() {
    return this.#child?.pid;
  }

  /** Resolves once it serves. */
  async start() {
    await this.#run();
    this.#isWanted = true;
  }

  #run() {
    const { args, env } = this.describe();
    const child = spawn(process.execPath, [PROGRAM, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    children.add((this.#child = child));
    let lastLine = '';
    createInterface(child.stderr).on('line', (line) => {
      this.onLine((lastLine = line), this.name);
      if (/"msg":"(Loaded the configuration|The reload failed)/.test(line)) this.#onReloaded?.();
    });
    this.#closed = once(child, 'close').then(() => {
      children.delete(child);
      this.url = undefined;
      if (this.#isWanted) this.#restart = setTimeout(() => this.#runAgain(), RESTART_PAUSE_MS);
    });
    return new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        this.url ??= /listening on (\S+)/.exec(line)?.[1];
        if (this.url) resolve();
      });
      void this.#closed.then(() => reject(new Error(`${this.name} did not start: ${lastLine}`)));
    });
  }

  #runAgain() {
    this.onLine(`${this.name} ended, and is being started again.`, this.name);
    this.#run().catch(() => undefined);
  }

  /** Resolves once it has read the configuration file again. */
  async reload() {
    if (!this.url) return;
    const reloaded = new Promise((resolve) => (this.#onReloaded = resolve));
    this.#child.kill('SIGHUP');
    await Promise.race([reloaded, this.#closed]);
  }

  async stop(signal = 'SIGTERM') {
    this.#isWanted = false;
    this.url = undefined;
    clearTimeout(this.#restart);
    const patience = setTimeout(() => this.#child?.kill('SIGKILL'), STOP_TIMEOUT_MS);
    this.#child?.kill(signal);
    await this.#closed;
    clearTimeout(patience);
  }
}
