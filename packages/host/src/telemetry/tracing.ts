import type { Environment } from '@countersign/config';
import type { Logger } from '@countersign/process';
import type { Tracing } from './spans.ts';

export type { Tracing };

/** Starts tracing if the standard `OTEL_` variables ask for it. Otherwise the SDK is not even loaded. */
export async function startTracing(
  environment: Environment,
  serviceName: string,
  logger: Logger,
): Promise<Tracing | undefined> {
  const setting = (name: string) => environment[`OTEL_${name}`]?.trim().toLowerCase() || undefined;
  const otlpSetting = (name: string) =>
    setting(`EXPORTER_OTLP_TRACES_${name}`) ?? setting(`EXPORTER_OTLP_${name}`);
  const exporter = setting('TRACES_EXPORTER') ?? (otlpSetting('ENDPOINT') ? 'otlp' : 'none');
  if (setting('SDK_DISABLED') === 'true' || exporter === 'none') return undefined;

  const protocol = otlpSetting('PROTOCOL') ?? 'http/protobuf';
  // A platform may set these variables for everything that it runs, so they never keep a service from starting.
  if (exporter !== 'otlp' || (protocol !== 'http/protobuf' && protocol !== 'http/json')) {
    logger.warn('Tracing is off. It needs the exporter otlp, and the protocol http/protobuf or http/json.');
    return undefined;
  }
  const { exportSpans } = await import('./spans.ts');
  return exportSpans(protocol, serviceName, logger);
}
