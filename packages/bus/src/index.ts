export { createInProcessBus } from './in-process.ts';
export { isKafkaBus, openKafkaBus, type KafkaBus, type SubscriptionLag } from './kafka/bus.ts';
export { BusUnavailableError } from './kafka/client.ts';
export type { DeadLetter } from './kafka/delivery.ts';
export * from './kafka/messages.ts';
export {
  DEAD_LETTER_TOPIC,
  INTAKE_TOPIC,
  kafkaGroupName,
  kafkaTopicName,
  type BusLogger,
  type KafkaBusOptions,
} from './kafka/options.ts';
export * from './port.ts';
