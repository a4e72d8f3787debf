import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

/** @import { ChildProcess } from 'node:child_process' */
/** @typedef {(line: string, instanceName: string) => void} LineListener */

export const PROGRAM = join(import.meta.dirname, '../../dist/countersign.js');

const RESTART_PAUSE_MS = 1000;
const STOP_TIMEOUT_MS = 30_000;
const RELOAD_ENDED = /"msg":"(Loaded the configuration|The reload failed)/;

/** @type {Set<ChildProcess>} */
const runningChildren = new Set();
process.once('exit', () => runningChildren.forEach((child) => child.kill('SIGKILL')));

/** One process of a service. After its first successful start, it is restarted whenever it exits by itself. */
export class Instance {
  /** @type {string | undefined} Set only while the process listens. */
  url;
  #shouldRestart = false;
  /** @type {ChildProcess | undefined} */
  #child;
  /** @type {Promise<void> | undefined} */
  #exited;
  /** @type {NodeJS.Timeout | undefined} */
  #restartTimer;
  /** @type {(() => void) | undefined} */
  #onReloadEnded;

  /**
   * @param {string} name
   * @param {() => { args: string[], env: NodeJS.ProcessEnv }} describe Asked again before each start.
   * @param {LineListener} onLine Receives each line that the process logs.
   */
  constructor(name, describe, onLine) {
    this.name = name;
    this.describe = describe;
    this.onLine = onLine;
  }

  get pid() {
    return this.#child?.pid;
  }

  /** Resolves once the process listens. */
  async start() {
    await this.#spawn();
    this.#shouldRestart = true;
  }

  /** @returns {Promise<void>} */
  #spawn() {
    const { args, env } = this.describe();
    const child = spawn(process.execPath, [PROGRAM, ...args], { env, stdio: ['ignore', 'pipe', 'pipe'] });
    this.#child = child;
    runningChildren.add(child);
    let lastLine = '';
    createInterface(child.stderr).on('line', (line) => {
      lastLine = line;
      this.onLine(line, this.name);
      if (RELOAD_ENDED.test(line)) this.#onReloadEnded?.();
    });
    const exited = once(child, 'close').then(() => {
      runningChildren.delete(child);
      this.url = undefined;
      if (this.#shouldRestart) this.#restartTimer = setTimeout(() => this.#restart(), RESTART_PAUSE_MS);
    });
    this.#exited = exited;
    return new Promise((resolve, reject) => {
      createInterface(child.stdout).on('line', (line) => {
        this.url ??= /listening on (\S+)/.exec(line)?.[1];
        if (this.url) resolve();
      });
      void exited.then(() => reject(new Error(`${this.name} did not start: ${lastLine}`)));
    });
  }

  #restart() {
    this.onLine(`${this.name} ended, and is being started again.`, this.name);
    // A start that fails ends in another exit, which schedules the next attempt.
    this.#spawn().catch(() => undefined);
  }

  /** Resolves once the process has read the configuration file again, or has exited. */
  async reload() {
    if (!this.url) return;
    /** @type {Promise<void>} */
    const reloadEnded = new Promise((resolve) => (this.#onReloadEnded = resolve));
    this.#child?.kill('SIGHUP');
    await Promise.race([reloadEnded, this.#exited]);
  }

  /** @param {NodeJS.Signals} signal */
  async stop(signal = 'SIGTERM') {
    this.#shouldRestart = false;
    this.url = undefined;
    clearTimeout(this.#restartTimer);
    const killTimer = setTimeout(() => this.#child?.kill('SIGKILL'), STOP_TIMEOUT_MS);
    this.#child?.kill(signal);
    await this.#exited;
    clearTimeout(killTimer);
  }
}
