import { lookup } from 'node:dns/promises';
import http2 from 'node:http2';
import net from 'node:net';
import { buffer } from 'node:stream/consumers';
import tls from 'node:tls';
import { messageOf } from '@countersign/core';
import service from '@eventstore/db-client/generated/gossip_grpc_pb.js';
import messages from '@eventstore/db-client/generated/gossip_pb.js';
import type { Endpoint, TlsFiles } from './transport.ts';

/** A gRPC message follows a flag and its length. The request is an empty one. */
const HEADER_BYTES = 5;
const { path, responseDeserialize } = service.GossipService.read;
const HEADERS = { ':method': 'POST', ':path': path, 'content-type': 'application/grpc', te: 'trailers' };

/**
 * This one call is made without grpc-js, which cannot give up a connection that is still being opened. A node that is
 * frozen or switched off would then keep every command from exiting.
 */
async function readGossip(
  ip: string,
  { address, port }: Endpoint,
  files: TlsFiles | undefined,
  signal: AbortSignal,
) {
  const isName = net.isIP(address) === 0;
  const socket = files
    ? tls.connect({ ...files, host: ip, port, ALPNProtocols: ['h2'], ...(isName && { servername: address }) })
    : net.connect({ host: ip, port });
  const body = await new Promise<Buffer>((resolve, reject) => {
    socket.on('error', reject);
    const origin = `${files ? 'https' : 'http'}://${address}:${port}`;
    const session = http2.connect(origin, { createConnection: () => socket }).on('error', reject);
    signal.addEventListener('abort', () => {
      session.destroy();
      socket.destroy();
    });
    buffer(session.request(HEADERS).end(Buffer.alloc(HEADER_BYTES))).then(resolve, reject);
  });
  if (body.length < HEADER_BYTES) throw new Error('it would not say who leads');
  return responseDeserialize(body.subarray(HEADER_BYTES));
}

/** Whom a node takes for the leader. During an election that is nobody. */
export async function askForLeader(
  node: Endpoint,
  files: TlsFiles | undefined,
  signal: AbortSignal,
): Promise<Endpoint | undefined> {
  // One name may stand for the whole cluster.
  const addresses = await lookup(node.address, { all: true });
  signal.throwIfAborted();
  const asking = new AbortController();
  const end = () => asking.abort();
  signal.addEventListener('abort', end);
  try {
    const cluster = await Promise.any(
      addresses.map(({ address }) => readGossip(address, node, files, asking.signal)),
    );
    const leader = cluster
      .getMembersList()
      .find((member) => member.getIsAlive() && member.getState() === messages.MemberInfo.VNodeState.LEADER)
      ?.getHttpEndPoint();
    return leader && { address: leader.getAddress(), port: leader.getPort() };
  } catch (error) {
    throw error instanceof AggregateError
      ? new Error([...new Set(error.errors.map(messageOf))].join(', '))
      : error;
  } finally {
    signal.removeEventListener('abort', end);
    end();
  }
}
