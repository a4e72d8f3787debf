import { kernel } from './kernel.ts';

/** The chance of each fault at each opportunity, in a run that has that fault at all. */
const RATES = {
  crash: 0.002,
  pause: 0.004,
  'slow call': 0.01,
  'hang in a rotation': 0.03,
  'store fails before': 0.015,
  'store fails after': 0.02,
  'publish fails before': 0.05,
  'publish fails after': 0.05,
  'message lost': 0.15,
  'message duplicated': 0.4,
  'message delayed': 0.15,
  'connection refused': 0.02,
  'connection slow': 0.04,
  'request lost': 0.025,
  'request slow': 0.04,
  '4xx': 0.015,
  '5xx before': 0.025,
  '5xx after': 0.04,
  'answer lost': 0.025,
  'answer cut': 0.025,
  'answer late': 0.04,
  'reads lag': 0.03,
  'job finishes later': 0.012,
  'job dropped': 0.008,
  'refused with 200': 0.01,
  'error beside the effect': 0.01,
  'write ignored': 0.03,
  'rate limited': 0.02,
  'proxy repeats': 0.04,
};

export const FAULTS = Object.keys(RATES);

/** Writes are a few of a run's calls and hold most of its risk, so faults favour them. */
export const WRITE_WEIGHT = 8;

const FOCUS = {
  pause: 2,
  'store fails before': 0.2,
  'connection refused': 0.2,
  '4xx': 0.2,
  '5xx after': 1.5,
};

/** Each run has its own mix, since a fault that is always on hides what lies behind it. */
export class Faults {
  isCalm = false;

  constructor(onlyRates) {
    const { random } = kernel;
    const rateOf = (name) => (onlyRates ? (onlyRates[name] ?? 0) : RATES[name] * random.pick([0, 0, 1, 2]));
    this.rates = Object.fromEntries(FAULTS.map((name) => [name, rateOf(name)]));
    // Recovery is reached only where writes often go wrong and little else does.
    this.isOnWritesOnly = onlyRates !== undefined || random.chance(0.35);
  }

  strikes(name, host, weight = 1) {
    const rate = this.rates[name];
    const focus = !this.isOnWritesOnly ? 1 : weight === WRITE_WEIGHT ? (FOCUS[name] ?? 1) : 0.1;
    if (this.isCalm || rate === 0 || !kernel.random.chance(rate * weight * focus)) return false;
    kernel.note(`fault: ${name}`, host?.name);
    return true;
  }

  /** May crash or pause a host where it stands. */
  interrupt(host, weight) {
    if (!host.crash || host.isDead) return;
    if (host.riskyStepsLeft-- > 0) weight = WRITE_WEIGHT;
    if (this.strikes('crash', host, weight)) host.crash();
    else if (this.strikes('pause', host, weight)) {
      const { random } = kernel;
      host.pausedUntilMs = kernel.nowMs + host.holdUp(random.between(50, random.pick([500, 6000, 15_000])));
    }
  }

  /**
   * Does `work` at the store or the bus on a host's behalf. The host may be interrupted before the call
   * leaves or before its answer is read, and the call may fail on either side of the work.
   */
  call(host, { server, weight = 1, isChange, makeError }, work) {
    const { random } = kernel;
    const delayMs = () =>
      this.strikes('slow call', host, weight) ? host.holdUp(random.between(100, 5000)) : random.between(0, 6);
    const fails = (when) => host.crash && this.strikes(`${server} fails ${when}`, host, weight);
    return new Promise((resolve, reject) => {
      const arrive = () => {
        const failsBefore = fails('before');
        const result = failsBefore ? undefined : work();
        const hasFailed = failsBefore || (isChange && fails('after'));
        this.interrupt(host, weight);
        kernel.after(delayMs(), host, () => (hasFailed ? reject(makeError()) : resolve(result)));
      };
      const leave = () => kernel.after(delayMs(), undefined, arrive);
      this.interrupt(host, weight);
      if (host.isDead || host.pausedUntilMs > kernel.nowMs) kernel.after(0, host, leave);
      else leave();
    });
  }
}
