export const isoTime = (timeMs: number): string => new Date(timeMs).toISOString();

/** Far more than hosts' clocks may differ by. */
const MAX_CLOCK_LEAD_MS = 60_000;

/** Whether a time that should be past was read from a clock that ran ahead. A wait that began then has no meaning. */
export const isAheadOfClock = (timeMs: number, nowMs: number): boolean => timeMs > nowMs + MAX_CLOCK_LEAD_MS;
