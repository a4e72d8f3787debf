import { tryWithin } from '@countersign/process';
import { Gauge, Registry } from 'prom-client';
import type { Metrics } from './metrics.ts';

/** Well within the ten seconds that Prometheus gives a scrape. */
const READ_TIMEOUT_MS = 4000;

export const METRICS_CONTENT_TYPE = Registry.PROMETHEUS_CONTENT_TYPE;

interface Sample {
  readonly labels?: Readonly<Record<string, string>>;
  readonly value: number;
}

/** A figure that is looked up at each scrape. */
export interface GaugeSource {
  readonly name: string;
  readonly help: string;
  readonly read: () => Promise<readonly Sample[]> | readonly Sample[];
}

const tryToRead = ({ read }: GaugeSource): Promise<readonly Sample[] | undefined> =>
  tryWithin(READ_TIMEOUT_MS, async () => read());

/** Prometheus's text format. A gauge that cannot be read is left out, since an old value or a 0 would mislead. */
export async function scrape(metrics: Metrics, sources: readonly GaugeSource[]): Promise<string> {
  const registry = new Registry();
  const add = ({ name, help }: Omit<GaugeSource, 'read'>, samples: readonly Sample[]) => {
    const labelNames = Object.keys(samples[0]?.labels ?? {});
    const gauge = new Gauge({ name: `countersign_${name}`, help, labelNames, registers: [registry] });
    for (const { labels = {}, value } of samples) gauge.set(labels, value);
  };
  const readings = await Promise.all(sources.map(tryToRead));
  sources.forEach((source, index) => readings[index]?.length && add(source, readings[index]));
  add({ name: 'unreadable_gauges', help: 'Gauges left out of this scrape because their source failed.' }, [
    { value: readings.filter((samples) => !samples).length },
  ]);
  return Registry.merge([metrics.registry, registry]).metrics();
}
