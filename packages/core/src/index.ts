export * from './errors.ts';
export * from './event.ts';
export * from './json.ts';
export * from './duration.ts';
export * from './parse-json.ts';
