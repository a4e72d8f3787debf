import { Random } from './random.ts';

const EPOCH_MS = 1_800_000_000_000;
/** Far more than any run needs. Reaching it means that something spins. */
const MAX_TASKS = 300_000;

/** One life of one simulated process. */
export class Host {
  isDead = false;
  pausedUntilMs = 0;
  /** For this many steps more, faults favour the host. */
  riskyStepsLeft = 0;
  /** Its pauses and slow calls. */
  holdUps = [];
  /** When the latest private keys reach it. */
  hasKeysAtMs = 0;

  constructor(name, skewMs = 0) {
    this.name = name;
    this.skewMs = skewMs;
  }

  holdUp(forMs) {
    this.holdUps.push({ fromMs: kernel.nowMs, untilMs: kernel.nowMs + forMs });
    return forMs;
  }

  clockMs() {
    return EPOCH_MS + kernel.nowMs + this.skewMs;
  }
}

/** Asked from a promise's callback, the next tick comes only once no such callback is left. */
const promisesSettled = () => new Promise((resolve) => process.nextTick(resolve));

/**
 * Runs one task at a time in virtual time. No promise is shared between hosts, so all code that a task
 * sets off belongs to that task's host, and dropping or holding back a host's tasks crashes or pauses it.
 */
class Kernel {
  nowMs = 0;
  /** Modules remember readings of `performance.now`, and must find those of an earlier run long past. */
  uptimeAtStartMs = (kernel?.uptimeAtStartMs ?? 0) + 1e9;
  /** Orders all that happens, even within a millisecond. */
  step = 0;
  host;
  /** The next task is the last. */
  tasks = [];
  counts = {};
  violations = [];
  isOver = false;

  constructor(seed, { trace, without }) {
    this.random = new Random(seed);
    this.trace = trace;
    this.without = without;
  }

  /** Without a host, `run` is part of the outside world and must not use promises, but for `standStill`. */
  after(delayMs, host, run) {
    const task = { atMs: this.nowMs + delayMs, host, run };
    this.enqueue(task);
    return task;
  }

  enqueue(task) {
    const { tasks } = this;
    let place = tasks.length;
    for (; place > 0 && tasks[place - 1].atMs <= task.atMs; place--) tasks[place] = tasks[place - 1];
    tasks[place] = task;
  }

  async run() {
    await undefined;
    while (!this.isOver) {
      const task = this.tasks.pop();
      const { host, run } = task;
      if (!run || host?.isDead) continue;
      this.nowMs = task.atMs;
      if (host && host.pausedUntilMs > this.nowMs) {
        // On waking, a timer may run before or after the answer that it was waiting for.
        task.atMs = host.pausedUntilMs + this.random.between(0, 2);
        this.enqueue(task);
        continue;
      }
      if (++this.step > MAX_TASKS) return this.violate('progress', 'The run never came to rest.');
      this.host = host;
      run();
      if (host) await promisesSettled();
      else if (this.realWork) await this.realWork.finally(() => (this.realWork = undefined));
    }
  }

  /** Stops virtual time while the outside world does something real, such as reading a file. */
  standStill(work) {
    this.realWork = work;
  }

  /** Counts something that the seeds should reach, and puts it in the trace. */
  note(what, detail = '') {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
    this.trace?.(`${String(this.nowMs).padStart(6)} ms  ${what}  ${detail}`);
  }

  violate(promise, message) {
    this.violations.push({ promise, message });
  }
}

/** The run under way. Timers and sockets are global in production, so their stand-ins need a global too. */
export let kernel;

export const startKernel = (seed, options) => (kernel = new Kernel(seed, options));
