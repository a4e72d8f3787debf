import type { Configuration } from '@countersign/config';
import { allOf, startLoop, type RunningService } from '@countersign/process';
import type { ConsoleContext } from '../context.ts';
import { channelsOf } from './channel.ts';
import { startLastNotices } from './last-notice.ts';
import { startSender } from './sender.ts';

const CONFIGURATION_PAUSE_MS = 250;

/** Services start before the port is taken, and until then there is no address to link to. */
function isListening({ ownUrl }: ConsoleContext): boolean {
  try {
    return URL.canParse(ownUrl());
  } catch {
    return false;
  }
}

/** Keeps a sender running for each channel of the active configuration. With none, the log is never read. */
export function startNotifications(context: ConsoleContext): Promise<RunningService> {
  const { configuration: held, logger } = context;
  let senders: RunningService[] = [];
  const lastNotices: RunningService[] = [];
  let served: Configuration | undefined;

  const loop = startLoop(
    { name: 'Setting up channels', pauseMs: CONFIGURATION_PAUSE_MS, logger },
    async () => {
      if (senders.length + channelsOf(held.latest).length === 0 || !isListening(context)) return;
      const configuration = await held.active();
      if (configuration?.hash === served?.hash) return;
      if (served) lastNotices.push(await startLastNotices(context, served));
      await allOf(...senders).stop();
      senders = configuration
        ? channelsOf(configuration).map((channel) => startSender({ context, configuration, channel }))
        : [];
      served = configuration;
    },
  );
  return Promise.resolve({
    async stop() {
      await loop.stop();
      await allOf(...senders, ...lastNotices).stop();
    },
  });
}
