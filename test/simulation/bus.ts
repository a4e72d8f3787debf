import { kernel } from './kernel.ts';

export class BusError extends Error {}

const PUBLISH = { server: 'publish', isChange: true, makeError: () => new BusError('The bus is away.') };

/** A bus that keeps less than its port promises: messages may be lost, repeated, late and out of order. */
export class ModelBus {
  members = [];

  constructor({ faults, history }) {
    this.faults = faults;
    this.history = history;
  }

  /** With `onlyHost`, this is the in-process bus, which reaches no other process. */
  deliver(message, onlyHost) {
    const { faults } = this;
    const { random } = kernel;
    const members = this.members.filter(
      ({ topic, host }) => topic === message.topic && !host.isDead && (onlyHost ?? host) === host,
    );
    if (members.length === 0 || faults.strikes('message lost')) return;
    const handTo = ({ host, onMessage }) => {
      const delayMs = faults.strikes('message delayed') ? random.between(50, 8000) : random.between(0, 8);
      kernel.after(delayMs, host, () => onMessage(message));
    };
    // One group reads each topic. A key keeps to one member, and a repeat may go to any, as after a rebalance.
    handTo(members[message.key.charCodeAt(message.key.length - 1) % members.length]);
    if (faults.strikes('message duplicated')) handTo(random.pick(members));
  }

  connect(host, { isInProcess }) {
    return {
      kind: isInProcess ? 'in-process' : 'kafka',
      publish: (messages) =>
        this.faults.call(host, PUBLISH, () => {
          for (const message of messages) {
            this.history.notePublished(message.event);
            this.deliver(message, isInProcess ? host : undefined);
          }
        }),
      subscribe: async (subscription) => void this.members.push({ ...subscription, host }),
      reasonUnavailable: async () => undefined,
      close: async () => undefined,
    };
  }
}
