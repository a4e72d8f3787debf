// Takes the place of node:timers/promises. Simulated processes only ever crash, so no sleep is aborted.
import { setTimeout as startTimer } from './timers.ts';

export const setTimeout = (delayMs, value) => new Promise((resolve) => startTimer(resolve, delayMs, value));

export const setImmediate = (value) => setTimeout(0, value);
