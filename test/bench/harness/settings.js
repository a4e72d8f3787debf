const number = (name, otherwise) => Number(process.env[name] ?? otherwise);

export const HOST = '127.0.0.1';
export const IN_FLIGHT = 64;
export const SECONDS = number('BENCH_SECONDS', 10);
export const REPEATS = number('BENCH_REPEATS', 3);
export const SCALE_EVENTS = number('BENCH_EVENTS', 1_000_000);
export const SOAK_SECONDS = number('BENCH_SOAK_SECONDS', 600);
/** The usual temporary folder may be in memory, where a flush costs nothing. */
export const DATA_FOLDER = process.env.BENCH_DATA ?? '/var/tmp';
/** Where Countersign's processes leave CPU profiles, if anywhere. */
export const PROFILE_FOLDER = process.env.BENCH_PROFILES;
export const ROOT = process.env.BENCH_ROOT;
