import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';
import { checkServerIdentity } from 'node:tls';
import type { ConnectionOptions } from '@eventstore/db-client/dist/Client/parseConnectionString.js';
import streams from '@eventstore/db-client/generated/streams_grpc_pb.js';
import { credentials as grpcCredentials, type Interceptor } from '@grpc/grpc-js';

const KEEPALIVE_MS = 10_000;
/** The server's largest event is 16 MiB, and `$all` holds other applications' events too. */
const MAX_MESSAGE_BYTES = 17 * 1024 * 1024;
/**
 * grpc-js always names the server in the TLS handshake, where an IP address is not allowed. This reserved name goes in
 * its place, and the certificate is checked against the address.
 */
const NAME_FOR_AN_ADDRESS = 'ip-address.invalid';

export interface Endpoint {
  readonly address: string;
  readonly port: number;
}

export type TlsFiles = Readonly<Record<'ca' | 'key' | 'cert', Buffer | undefined>>;

export const nameOf = ({ address, port }: Endpoint): string => `${address}:${port}`;

const readIfNamed = (file: string | undefined) => (file === undefined ? undefined : readFileSync(file));
const unlessDisabled = (durationMs = KEEPALIVE_MS) => (durationMs < 0 ? Number.MAX_VALUE : durationMs);

/** Opens gRPC connections to single nodes, with the TLS and keep-alive settings of the store's URL. */
export class Transport {
  readonly tls: TlsFiles | undefined;

  constructor(private readonly settings: ConnectionOptions) {
    const { tls, tlsCAFile, userKeyFile, userCertFile } = settings;
    if ((userKeyFile === undefined) !== (userCertFile === undefined))
      throw new Error('Give both userCertFile and userKeyFile, or neither.');
    if (tls !== false)
      this.tls = {
        ca: readIfNamed(tlsCAFile),
        key: readIfNamed(userKeyFile),
        cert: readIfNamed(userCertFile),
      };
  }

  open(endpoint: Endpoint, interceptor: Interceptor): streams.StreamsClient {
    const { address } = endpoint;
    const credentials = this.tls
      ? grpcCredentials.createSsl(this.tls.ca, this.tls.key, this.tls.cert, {
          checkServerIdentity: (_name, certificate) => checkServerIdentity(address, certificate),
        })
      : grpcCredentials.createInsecure();
    return new streams.StreamsClient(nameOf(endpoint), credentials, {
      interceptors: [interceptor],
      'grpc.keepalive_time_ms': unlessDisabled(this.settings.keepAliveInterval),
      'grpc.keepalive_timeout_ms': unlessDisabled(this.settings.keepAliveTimeout),
      'grpc.max_receive_message_length': MAX_MESSAGE_BYTES,
      // Otherwise a new channel could be handed the very socket that has just fallen silent.
      'grpc.use_local_subchannel_pool': 1,
      ...(this.tls && isIP(address) !== 0 && { 'grpc.ssl_target_name_override': NAME_FOR_AN_ADDRESS }),
    });
  }
}
