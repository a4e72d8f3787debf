import { crc32 } from 'node:zlib';
import type { Bus, Message, Subscription, Topic } from './port.ts';

/** The embedded bus. It keeps nothing: the sweep re-drives work whose message a restart lost. */
export function createInProcessBus(onHandlerError: (error: unknown) => void): Bus {
  const topics = new Map<Topic, Map<string, Subscription[]>>();

  function deliver(message: Message): void {
    for (const members of topics.get(message.topic)?.values() ?? []) {
      try {
        members[crc32(message.key) % members.length]?.onMessage(message);
      } catch (error) {
        onHandlerError(error);
      }
    }
  }

  return {
    kind: 'in-process',
    publish(messages) {
      messages.forEach(deliver);
      return Promise.resolve();
    },
    subscribe(subscription) {
      const groups = topics.get(subscription.topic) ?? new Map<string, Subscription[]>();
      groups.set(subscription.group, [...(groups.get(subscription.group) ?? []), subscription]);
      topics.set(subscription.topic, groups);
      return Promise.resolve();
    },
    reasonUnavailable: () => Promise.resolve(undefined),
    close() {
      topics.clear();
      return Promise.resolve();
    },
  };
}
