import type streams from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { InterceptingCall, status as codes, type Interceptor, type StatusObject } from '@grpc/grpc-js';
import { rightNeededFor } from './refusals.ts';
import { nameOf } from './transport.ts';
import type { Endpoint, Transport } from './transport.ts';

/** A new connection may cure these. */
const isBroken = ({ code, details }: StatusObject) =>
  [codes.CANCELLED, codes.INTERNAL, codes.UNAVAILABLE].includes(code) && details !== 'Cancelled on client';

function leaderNamedIn({ metadata }: StatusObject): Endpoint | undefined {
  const [address] = metadata.get('leader-endpoint-host');
  const [port] = metadata.get('leader-endpoint-port');
  return address === undefined ? undefined : { address: address.toString(), port: Number(port) };
}

/** One connection to one node. It watches its calls, and says when the next ones should go elsewhere. */
export class NodeLink {
  readonly streams: streams.StreamsClient;
  private readonly openCalls = new Set<InterceptingCall>();
  private heardAtMs = -Infinity;
  private isLeft = false;

  constructor(
    transport: Transport,
    private readonly endpoint: Endpoint,
    private readonly onLeft: (leader: Endpoint | undefined) => void,
  ) {
    this.streams = transport.open(endpoint, this.watch);
  }

  private readonly watch: Interceptor = (options, nextCall) => {
    let request: unknown;
    const listener = {
      onReceiveMessage: (message: unknown, next: (message: unknown) => void) => {
        this.heardAtMs = performance.now();
        next(message);
      },
      onReceiveStatus: (status: StatusObject, next: (status: StatusObject) => void) => {
        this.openCalls.delete(call);
        const leader = leaderNamedIn(status);
        if (leader || isBroken(status)) this.leave(leader);
        const isDenied = status.code === codes.PERMISSION_DENIED;
        next(
          isDenied ? { ...status, details: rightNeededFor(options.method_definition.path, request) } : status,
        );
      },
    };
    const call = new InterceptingCall(nextCall(options), {
      start: (metadata, _listener, next) => next(metadata, listener),
      sendMessage: (message, next) => next((request = message)),
    });
    this.openCalls.add(call);
    return call;
  };

  /**
   * Called when a call has timed out. A node that still answers others is only slow. A silent one is left, and its
   * other calls and subscriptions fail now, so that each need not find that out by itself.
   */
  leaveIfSilentFor(durationMs: number): void {
    if (performance.now() - this.heardAtMs < durationMs) return;
    this.leave();
    setImmediate(() => {
      // Not a plain `cancel`: the client takes that for the end of a read, which would then look complete.
      for (const call of this.openCalls)
        call.cancelWithStatus(codes.UNAVAILABLE, `The node ${nameOf(this.endpoint)} fell silent.`);
    });
  }

  /** Calls that are under way may finish. */
  leave(leader?: Endpoint): void {
    if (this.isLeft) return;
    this.isLeft = true;
    this.onLeft(leader);
    // A call that was given this link starts within this turn. On a closed channel an append would end the process.
    setImmediate(() => this.streams.close());
  }
}
