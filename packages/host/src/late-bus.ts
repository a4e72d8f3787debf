import { BusUnavailableError, type KafkaBus } from '@countersign/bus';
import { messageOf } from '@countersign/core';
import { DeadlineError, startLoop, withDeadline, type Logger } from '@countersign/process';

/** Long enough for a broker that answers to refuse a wrong password, which ends the process. */
const FIRST_TRY_MS = 10_000;
const PAUSE_MS = 1000;

/** Stands in for a bus that cannot be opened yet. It keeps trying, and then makes the subscriptions that were asked for. */
function connectLater(first: Promise<KafkaBus>, open: () => Promise<KafkaBus>, logger: Logger): KafkaBus {
  const joins: ((bus: KafkaBus) => Promise<void>)[] = [];
  let opening: Promise<KafkaBus> | undefined = first;
  let opened: KafkaBus | undefined;
  let fault = 'Kafka does not answer';
  const connecting = startLoop({ name: 'Connecting to Kafka', pauseMs: PAUSE_MS, logger }, async (signal) => {
    try {
      opened ??= await (opening ??= open());
      // A bus that opens only after this one was closed must not stay open.
      if (signal.aborted) {
        await opened.close();
        return;
      }
      for (; joins[0]; joins.shift()) await joins[0](opened);
    } catch (error) {
      opening = undefined;
      fault = messageOf(error);
      if (!signal.aborted) throw error;
    }
  });
  function bus(): KafkaBus {
    if (!opened) throw new BusUnavailableError(fault);
    return opened;
  }
  const join = (subscribe: (typeof joins)[number]) => Promise.resolve(void joins.push(subscribe));
  return {
    kind: 'kafka',
    publish: async (messages) => bus().publish(messages),
    subscribe: (subscription) => join((late) => late.subscribe(subscription)),
    consumeIntake: (group, handler) => join((late) => late.consumeIntake(group, handler)),
    publishAnswer: async (receipt, value) => bus().publishAnswer(receipt, value),
    lag: async () => bus().lag(),
    reasonUnavailable: async () =>
      opened ? ((await opened.reasonUnavailable()) ?? (joins[0] && 'a consumer is still joining')) : fault,
    async close() {
      void connecting.stop();
      await opened?.close();
    },
  };
}

/** For a process that takes stops, votes or reads, none of which needs the broker. It must start without one. */
export async function openNowOrLater(open: () => Promise<KafkaBus>, logger: Logger): Promise<KafkaBus> {
  const first = open();
  try {
    return await withDeadline(FIRST_TRY_MS, () => first);
  } catch (error) {
    if (!(error instanceof BusUnavailableError || error instanceof DeadlineError)) throw error;
    logger.warn({ err: error }, 'Starting without Kafka. Requests are served, and work waits for it.');
    return connectLater(first, open, logger);
  }
}
