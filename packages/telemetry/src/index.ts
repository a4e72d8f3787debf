export * from './gauges.ts';
export * from './metrics.ts';
export * from './tracing.ts';
