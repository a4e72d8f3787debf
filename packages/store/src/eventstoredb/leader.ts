import { InputError, messageOf, StoreUnavailableError } from '@countersign/core';
import { EventStoreDBClient } from '@eventstore/db-client';
import { parseConnectionString } from '@eventstore/db-client/dist/Client/parseConnectionString.js';
import { findLeader } from './discovery.ts';
import { NodeLink } from './node-link.ts';
import { Transport, type Endpoint } from './transport.ts';

/** Parts of the client that its typings hide. It gets no more releases, so they will not move. */
interface ClientInternals {
  supports: () => Promise<boolean>;
  handleError: () => Promise<void>;
  getGRPCClient: () => Promise<unknown>;
}

/**
 * Keeps the client's calls going to the leader. The client's own choice of a node stays with one that is silent, asks
 * nodes one at a time, and hides why they failed.
 */
export class Leader {
  readonly client: EventStoreDBClient;
  /** Missing between leaving one node and finding the next. */
  link: NodeLink | undefined;
  private readonly transport: Transport;
  private readonly seeds: readonly Endpoint[];
  /** The one host of a URL that asks for no discovery. If it is a follower, it names the leader. */
  private readonly onlyHost: Endpoint | undefined;
  private named: Endpoint | undefined;
  private finding: Promise<NodeLink> | undefined;

  constructor(
    connectionString: string,
    private readonly timeoutMs: number,
    private readonly closed: AbortSignal,
  ) {
    try {
      const settings = parseConnectionString(connectionString);
      const { hosts, dnsDiscover, tls, ...options } = settings;
      this.seeds = hosts;
      this.onlyHost = hosts.length > 1 || dnsDiscover ? undefined : hosts[0];
      this.transport = new Transport(settings);
      this.client = new EventStoreDBClient({ ...options, endpoints: hosts }, { insecure: tls === false });
    } catch (error) {
      throw new InputError(`The event store's URL cannot be used: ${messageOf(error)}`);
    }
    const internals = this.client as unknown as ClientInternals;
    // This keeps appends off BatchAppend, which has no time-out and whose failures end the process.
    internals.supports = () => Promise.resolve(false);
    internals.handleError = () => Promise.resolve();
    internals.getGRPCClient = async () => (this.link ?? (await this.find())).streams;
    closed.addEventListener('abort', () => this.link?.leave());
  }

  /** Everyone who needs a link waits for the same search. */
  find(): Promise<NodeLink> {
    return (this.finding ??= this.connect().finally(() => (this.finding = undefined)));
  }

  private async connect(): Promise<NodeLink> {
    this.requireOpen();
    const endpoint =
      this.named ??
      this.onlyHost ??
      (await findLeader(this.seeds, this.transport.tls, this.timeoutMs, this.closed));
    this.requireOpen();
    this.named = undefined;
    return (this.link = new NodeLink(this.transport, endpoint, (leader) => {
      this.link = undefined;
      // A follower may name a leader that has frozen, so with several hosts the search checks it first.
      this.named = this.onlyHost && leader;
    }));
  }

  private requireOpen(): void {
    if (this.closed.aborted) throw new StoreUnavailableError('The event store is closed.');
  }
}
