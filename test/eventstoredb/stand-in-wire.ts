import gossip from '@eventstore/db-client/generated/gossip_pb.js';
import features from '@eventstore/db-client/generated/serverfeatures_pb.js';
import shared from '@eventstore/db-client/generated/shared_pb.js';
import streams from '@eventstore/db-client/generated/streams_pb.js';
import { Metadata, status } from '@grpc/grpc-js';

// The messages of the EventStoreDB stand-in, built with the classes that the real client ships.

const { AppendResp, ReadResp, TombstoneResp } = streams;
const TICKS_PER_MS = 10_000n;

const identifier = (name) => new shared.StreamIdentifier().setStreamName(new TextEncoder().encode(name));
const at = (message, position) => message.setCommitPosition(`${position}`).setPreparePosition(`${position}`);
const serialized = (message) => Buffer.from(message.serializeBinary());

export const streamNameOf = (options) =>
  Buffer.from(options.getStreamIdentifier().getStreamName_asU8()).toString();

export function failure(code, details, trailers = {}) {
  const metadata = new Metadata();
  for (const [name, value] of Object.entries(trailers)) metadata.set(name, `${value}`);
  return { code, details, metadata };
}

export const streamDeleted = (name) =>
  failure(status.FAILED_PRECONDITION, 'Event stream is deleted.', {
    exception: 'stream-deleted',
    'stream-name': name,
  });

export function parseAppend([header, ...messages]) {
  const options = header.getOptions();
  const expected = options.hasAny()
    ? 'any'
    : options.hasNoStream()
      ? 'no_stream'
      : Number(options.getRevision());
  const events = messages
    .map((message) => message.getProposedMessage())
    .map((proposed) => ({
      id: proposed.getId().getString(),
      type: proposed.getMetadataMap().get('type'),
      contentType: proposed.getMetadataMap().get('content-type'),
      data: proposed.getData_asU8(),
      metadata: proposed.getCustomMetadata_asU8(),
    }));
  return { stream: streamNameOf(options), expected, events };
}

export function appendResponse({ last, conflictAt }, expected) {
  if (last) {
    const success = new AppendResp.Success().setCurrentRevision(`${last.revision}`);
    return new AppendResp().setSuccess(success.setPosition(at(new AppendResp.Position(), last.position)));
  }
  const wrong = new AppendResp.WrongExpectedVersion();
  if (conflictAt < 0) wrong.setCurrentNoStream(new shared.Empty());
  else wrong.setCurrentRevision(`${conflictAt}`);
  if (expected === 'no_stream') wrong.setExpectedNoStream(new shared.Empty());
  else if (expected === 'any') wrong.setExpectedAny(new shared.Empty());
  else wrong.setExpectedRevision(`${expected}`);
  return new AppendResp().setWrongExpectedVersion(wrong);
}

export const tombstoneResponse = (position) =>
  new TombstoneResp().setPosition(at(new TombstoneResp.Position(), position));

/** Real servers offer BatchAppend, so a client that does not avoid it fails here. */
export function featuresResponse() {
  const method = new features.SupportedMethod()
    .setServiceName('event_store.client.streams.streams')
    .setMethodName('batchappend');
  return new features.SupportedMethods().setEventStoreServerVersion('24.10.14').setMethodsList([method]);
}

export function gossipResponse(host, leaderPort) {
  const leader = new gossip.MemberInfo()
    .setInstanceId(new shared.UUID().setString(crypto.randomUUID()))
    .setState(gossip.MemberInfo.VNodeState.LEADER)
    .setIsAlive(true)
    .setHttpEndPoint(new gossip.EndPoint().setAddress(host).setPort(leaderPort));
  return new gossip.ClusterInfo().setMembersList([leader]);
}

/** Answers to reads are bytes already. Each record is serialised once, however often it is read. */
export const frames = {
  record(record) {
    if (record.frame) return record.frame;
    const recorded = at(new ReadResp.ReadEvent.RecordedEvent(), record.position)
      .setId(new shared.UUID().setString(record.id))
      .setStreamIdentifier(identifier(record.stream))
      .setStreamRevision(`${record.revision}`)
      .setData(record.data)
      .setCustomMetadata(record.metadata);
    recorded
      .getMetadataMap()
      .set('type', record.type)
      .set('content-type', record.contentType)
      .set('created', `${BigInt(Date.now()) * TICKS_PER_MS}`);
    const event = new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(`${record.position}`);
    return (record.frame = serialized(new ReadResp().setEvent(event)));
  },
  notFound: (name) =>
    serialized(
      new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier(name))),
    ),
  confirmation: () =>
    serialized(
      new ReadResp().setConfirmation(
        new ReadResp.SubscriptionConfirmation().setSubscriptionId(crypto.randomUUID()),
      ),
    ),
  checkpoint: (position) => serialized(new ReadResp().setCheckpoint(at(new ReadResp.Checkpoint(), position))),
  caughtUp: () => serialized(new ReadResp().setCaughtUp(new ReadResp.CaughtUp())),
};
