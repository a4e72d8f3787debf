export * from './gate.ts';
export { parseBody, parseInput } from './input.ts';
export { OPEN_REQUEST_LIMITS, OpenRequests } from './open-requests.ts';
export * from './openapi.ts';
export * from './problem.ts';
export * from './proposal-reply.ts';
export * from './proposal-schema.ts';
export * from './route.ts';
export * from './server.ts';
