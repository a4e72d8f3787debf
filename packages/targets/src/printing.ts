import { answerToAccessError, unshared, type Connector } from '@countersign/connectors';

export interface Printing {
  /** Records the prints of the connection's fixed write credentials. A token's is recorded when it is used. */
  readonly share: () => Promise<unknown>;
  readonly read: () => Promise<void>;
}

/** Shares prints before a write, and learns of others' prints between each answer and its redaction. */
export function withPrints(connector: Connector, { share, read }: Printing): Connector {
  async function thenRead<Value>(call: () => Value | Promise<Value>): Promise<Value> {
    try {
      return await call();
    } finally {
      // The answer to a write must not be lost. If the log cannot be read, the prints from before still hold.
      await read().catch(() => undefined);
    }
  }
  const confirm = connector.confirm?.bind(connector);
  return {
    prepare: (step, context) => connector.prepare(step, context),
    observe: (request, call) => thenRead(() => connector.observe(request, call)),
    async apply(request, send) {
      const failure = send.writes ? await share().then(() => undefined, unshared) : undefined;
      return (failure && answerToAccessError(failure)) ?? thenRead(() => connector.apply(request, send));
    },
    confirm: confirm && ((request, send) => thenRead(() => confirm(request, send))),
    close: () => connector.close(),
  };
}
