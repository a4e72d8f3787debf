import { deliveryStream, hashedId, type AsRecorded, type Delivery } from '@countersign/core';
import type { ChannelContext } from './channel.ts';
import type { Notice } from './notice.ts';

export type NoticeKey = Pick<Notice, 'type' | 'occasion'>;

export function deliveryOf(
  { context, channel }: ChannelContext,
  subject: string,
  { type, occasion }: NoticeKey,
) {
  const name = { channel: channel.name, notice: type, subject, ...(occasion !== undefined && { occasion }) };
  const id = hashedId(context.logId, 'delivery', name);
  return { name, id, stream: deliveryStream(id) };
}

/** The deliveries of these notices that have begun. */
export async function loadDeliveries(
  channelContext: ChannelContext,
  subject: string,
  keys: readonly NoticeKey[],
): Promise<AsRecorded<Delivery>[]> {
  const { reader } = channelContext.context;
  const streams = keys.map((key) => deliveryOf(channelContext, subject, key).stream);
  return (await Promise.all(streams.map((stream) => reader.load(stream)))).flatMap((found) => found ?? []);
}
