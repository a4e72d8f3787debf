export { createInProcessBus } from './in-process.ts';
export { isKafkaBus, openKafkaBus, type KafkaBus, type SubscriptionLag } from './kafka/bus.ts';
export * from './kafka/client.ts';
export type { DeadLetter } from './kafka/delivery.ts';
export type { IntakeWork } from './kafka/intake-turns.ts';
export * from './kafka/messages.ts';
export * from './kafka/options.ts';
export * from './port.ts';
export { BUS_TABLES, createPostgresBus } from './postgres.ts';
