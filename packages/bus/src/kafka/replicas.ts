/** With three copies, of which two must have each message, any one broker can be lost without loss or refusal. */
export const WANTED_REPLICAS = 3;

/** By default Kafka takes nine seconds to notice a dead broker, and longer if that was also its controller. */
export const NEW_LEADER_TIMEOUT_MS = 30_000;

/** Asking for two of two would refuse every message while one broker is down. */
export const minInSyncFor = (replicas: number): number => (replicas >= WANTED_REPLICAS ? 2 : 1);

export interface Replication {
  readonly topic: string;
  /** Of the partition that has fewest. */
  readonly replicas: number;
  /** Undefined if the account may not read the topic's settings. */
  readonly minInSync: number | undefined;
}

/** What to tell the operator about topics that are less safe than we would have made them. */
export function adviceOn(found: readonly Replication[], wantedReplicas: number) {
  const namesWhere = (isWeak: (one: Replication) => boolean) =>
    found.filter(isWeak).map(({ topic }) => topic);
  return [
    {
      topics: namesWhere(({ replicas }) => replicas < wantedReplicas),
      message: `These Kafka topics have fewer than ${wantedReplicas} replicas, so losing a broker can hold up their messages. Add replicas with kafka-reassign-partitions, or delete the topics to have them made again.`,
    },
    {
      topics: namesWhere(({ replicas, minInSync = Infinity }) => minInSync < minInSyncFor(replicas)),
      message:
        'These Kafka topics take a message that only one broker has, so losing that broker can lose it. Set min.insync.replicas=2 on them with kafka-configs.',
    },
    {
      topics: namesWhere(({ replicas, minInSync = 0 }) => replicas > 1 && minInSync >= replicas),
      message:
        'These Kafka topics refuse messages while any of their brokers is down. Give them more replicas than their min.insync.replicas.',
    },
  ].filter(({ topics }) => topics.length > 0);
}
