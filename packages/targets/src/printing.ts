import { answerToAccessError, unshared, type Connector } from '@countersign/connectors';

export interface Printing {
  /** Records the prints of the connection's fixed credentials. A token's is recorded when it is used. */
  readonly share: () => Promise<unknown>;
  readonly exchange: () => Promise<void>;
}

/** Shares prints before a request that may be stored, and learns of others' prints between each answer and its redaction. */
export function withPrints(connector: Connector, { share, exchange }: Printing): Connector {
  async function thenExchange<Value>(call: () => Value | Promise<Value>): Promise<Value> {
    try {
      return await call();
    } finally {
      // The answer to a write must not be lost. If the log cannot be read, the prints from before still hold.
      await exchange().catch(() => undefined);
    }
  }
  const confirm = connector.confirm?.bind(connector);
  return {
    prepare: (step, context) => connector.prepare(step, context),
    observe: (request, call) => thenExchange(() => connector.observe(request, call)),
    async apply(request, send) {
      const failure = await share().then(() => undefined, unshared);
      return (failure && answerToAccessError(failure)) ?? thenExchange(() => connector.apply(request, send));
    },
    confirm: confirm && ((request, send) => thenExchange(() => confirm(request, send))),
    close: () => connector.close(),
  };
}
