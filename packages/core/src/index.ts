export * from './errors.ts';
export * from './event.ts';
export * from './json.ts';
