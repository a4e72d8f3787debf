import { once } from 'node:events';
import { createServer } from 'node:net';
import gossip from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import features from '@eventstore/db-client/generated/serverfeatures_grpc_pb.js';
import streams from '@eventstore/db-client/generated/streams_grpc_pb.js';
import users from '@eventstore/db-client/generated/users_grpc_pb.js';
import { Server, ServerCredentials, status } from '@grpc/grpc-js';
import { requireRight, usersService } from './stand-in-access.ts';
import { StandInLog } from './stand-in-log.ts';
import { readAll, readStream, subscribeToAll } from './stand-in-reads.ts';
import * as wire from './stand-in-wire.ts';

const HOST = '127.0.0.1';
const UUID = /^(?!0{8}-0{4}-0{4}-0{4}-0{12})[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i;

export interface Fault {
  readonly on: 'append' | 'read' | 'subscribe' | 'tombstone';
  /**
   * `drop` cuts every connection, `silence` never answers, `unavailable` and `timeout` are the server's own
   * statuses, and `end` closes a subscription cleanly.
   */
  readonly effect: 'drop' | 'silence' | 'unavailable' | 'timeout' | 'end';
  /** The write is made, and only its answer is lost. */
  readonly afterWrite?: boolean;
  /** A read or subscription sends this many messages first. */
  readonly afterMessages?: number;
  /** Only calls on streams whose name contains this. */
  readonly stream?: string;
  /** How many calls it strikes; one by default. */
  readonly times?: number;
}

/**
 * The EventStoreDB stand-in: the part of the server's gRPC interface that our adapter uses, in memory, with
 * faults on demand. It is for tests only. With `tls` ({cert, key}) it wants one of `accounts`, which map each
 * name to `{ password, groups }`, and enforces the access rules that its log holds.
 */
export async function startStandIn({ log = new StandInLog(), tls = undefined, accounts = {} } = {}) {
  const sockets = new Set();
  let faults = [];
  let isFrozen = false;

  const standIn = {
    log,
    accounts,
    url: '',
    port: 0,
    /** Set to another stand-in to make this one its follower. */
    leader: undefined,
    maxAppendBytes: 1024 * 1024,
    /** Subscriptions announce the log's end as a checkpoint before they send its events. */
    hasEarlyCheckpoints: false,
    calls: { append: 0, read: 0, subscribe: 0, tombstone: 0 },
    openReads: 0,
    inject: (fault: Fault) => void faults.push({ times: 1, ...fault }),
    /** How many injected faults have yet to strike. */
    pendingFaults: () => faults.length,
    clearFaults: () => void (faults = []),
    dropConnections: () => sockets.forEach((socket) => socket.destroy()),
    /** As a stopped process: connections stay open and new ones are accepted, but nothing more is sent. */
    freeze: () => void (isFrozen = true),
    openConnections: () => sockets.size,
    /** Refuses connections while `whileDown` runs. The log survives. */
    async restart(whileDown?) {
      await stopListening();
      try {
        await whileDown?.();
      } finally {
        await listen();
      }
    },
    async stop() {
      await stopListening();
      server.forceShutdown();
    },
  };

  function takeFault(on, stream) {
    standIn.calls[on]++;
    if (isFrozen) return { effect: 'silence' };
    const fault = faults.find((one) => one.on === on && stream.includes(one.stream ?? ''));
    if (fault && --fault.times === 0) faults = faults.filter((other) => other !== fault);
    return fault;
  }

  function strike({ effect }) {
    if (effect === 'unavailable') throw wire.failure(status.UNAVAILABLE, 'Server Is Not Ready');
    if (effect === 'timeout') throw wire.failure(status.ABORTED, 'Operation timed out');
    if (effect === 'drop') standIn.dropConnections();
  }

  function admit(call, right, stream) {
    if (tls) requireRight(accounts, log, call, right, stream);
    if (standIn.leader && call.metadata.get('requires-leader')[0] === 'true') {
      throw wire.failure(status.NOT_FOUND, 'Leader info available', {
        exception: 'not-leader',
        'leader-endpoint-host': HOST,
        'leader-endpoint-port': standIn.leader.port,
      });
    }
  }

  /** A follower forwards writes to its leader, but serves reads from its own log. */
  function write(on, stream, respond, apply) {
    try {
      const fault = takeFault(on, stream);
      const response = !fault || fault.afterWrite ? apply(standIn.leader?.log ?? log) : undefined;
      if (fault) strike(fault);
      else respond(null, response);
    } catch (failure) {
      respond(failure);
    }
  }

  function append(call, respond) {
    const messages = [];
    call.on('data', (message) => messages.push(message));
    call.on('end', () => {
      if (call.cancelled || messages.length < 2) return;
      const { stream, expected, events } = wire.parseAppend(messages);
      write('append', stream, respond, (target) => {
        admit(call, '$w', stream);
        if (!events.every(({ id }) => UUID.test(id)))
          throw wire.failure(status.INVALID_ARGUMENT, 'Bad event id');
        const sizes = events.map(
          ({ data, metadata, type }) => data.length + metadata.length + 2 * type.length,
        );
        if (sizes.reduce((sum, size) => sum + size) > standIn.maxAppendBytes) {
          throw wire.failure(status.INVALID_ARGUMENT, 'Maximum Append Size exceeded.', {
            exception: 'maximum-append-size-exceeded',
            'maximum-append-size': standIn.maxAppendBytes,
          });
        }
        const result = target.append(stream, expected, events);
        if (result.isDeleted) throw wire.streamDeleted(stream);
        return wire.appendResponse(result, expected);
      });
    });
  }

  function tombstone(call, respond) {
    const stream = wire.streamNameOf(call.request.getOptions());
    write('tombstone', stream, respond, (target) => {
      admit(call, '$d', stream);
      if (!target.tombstone(stream)) throw wire.streamDeleted(stream);
      return wire.tombstoneResponse(target.records.at(-1).position);
    });
  }

  async function read(call) {
    const options = call.request.getOptions();
    const cancelled = new AbortController();
    const { signal } = cancelled;
    call.once('cancelled', () => cancelled.abort());
    const stream = options.hasStream() ? wire.streamNameOf(options.getStream()) : '$all';
    const fault = takeFault(options.hasSubscription() ? 'subscribe' : 'read', stream);
    const source = options.hasSubscription() ? subscribeToAll : options.hasStream() ? readStream : readAll;
    standIn.openReads++;
    try {
      if (!isFrozen) admit(call, '$r', stream);
      let left = fault ? (fault.afterMessages ?? 0) : Infinity;
      for await (const frame of left > 0 ? source(log, options, signal, standIn) : []) {
        if (isFrozen) return await once(signal, 'abort');
        // The last message before a fault is flushed, so that the client really has part of an answer.
        if (--left === 0) await new Promise((resolve) => call.write(frame, resolve));
        else if (!call.write(frame)) await once(call, 'drain', { signal });
        if (left === 0) break;
      }
      if (fault) strike(fault);
      if (!fault || fault.effect === 'end') call.end();
      else if (!signal.aborted) await once(signal, 'abort');
    } catch (failure) {
      if (!signal.aborted) call.emit('error', failure);
    } finally {
      standIn.openReads--;
    }
  }

  const server = new Server({ 'grpc.max_concurrent_streams': 100 });
  const { StreamsService } = streams;
  server.addService(
    { ...StreamsService, read: { ...StreamsService.read, responseSerialize: (frame) => frame } },
    { append, tombstone, read },
  );
  server.addService(features.ServerFeaturesService, {
    getSupportedMethods: (_call, respond) => respond(null, wire.featuresResponse()),
  });
  server.addService(gossip.GossipService, {
    read: (_call, respond) =>
      isFrozen || respond(null, wire.gossipResponse(HOST, (standIn.leader ?? standIn).port)),
  });
  server.addService(users.UsersService, usersService(accounts));

  // We accept the sockets ourselves, so that we can cut them as a network would.
  const injector = server.createConnectionInjector(
    tls
      ? ServerCredentials.createSsl(null, [
          { cert_chain: Buffer.from(tls.cert), private_key: Buffer.from(tls.key) },
        ])
      : ServerCredentials.createInsecure(),
  );
  const listener = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket.once('close', () => sockets.delete(socket)));
    if (isFrozen) socket.on('error', () => undefined).resume();
    else injector.injectConnection(socket);
  });

  async function listen() {
    await once(listener.listen(standIn.port, HOST), 'listening');
    standIn.port = listener.address().port;
    standIn.url = tls
      ? `esdb://localhost:${standIn.port}?tls=true`
      : `esdb://${HOST}:${standIn.port}?tls=false`;
  }

  async function stopListening() {
    const closed = new Promise((resolve) => listener.close(resolve));
    standIn.dropConnections();
    await closed;
  }

  await listen();
  return standIn;
}
