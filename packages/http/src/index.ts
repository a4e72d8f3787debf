export * from './gate.ts';
export { parseInput } from './input.ts';
export { OpenRequests } from './open-requests.ts';
export * from './openapi.ts';
export * from './problem.ts';
export * from './proposal-reply.ts';
export * from './proposal-schema.ts';
export * from './route.ts';
export * from './server.ts';
