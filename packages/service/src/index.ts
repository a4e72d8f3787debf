export * from './context.ts';
export * from './held-configuration.ts';
