export { createInProcessBus } from './in-process.ts';
export * from './port.ts';
