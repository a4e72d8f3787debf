import { expect, test, vi } from 'vitest';
import { startTracing } from './tracing.ts';

const exportSpans = vi.hoisted(() => vi.fn());
vi.mock('./spans.ts', () => ({ exportSpans }));

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://127.0.0.1:4318' };

test.each([
  [{}, false, 0],
  [{ OTEL_SERVICE_NAME: 'gate' }, false, 0],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' }, false, 0],
  [{ ...ENDPOINT, OTEL_TRACES_EXPORTER: 'none' }, false, 0],
  [{ ...ENDPOINT, OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, false, 1],
  [{ OTEL_TRACES_EXPORTER: 'zipkin' }, false, 1],
  [ENDPOINT, true, 0],
  [{ OTEL_TRACES_EXPORTER: 'otlp' }, true, 0],
  [{ OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://127.0.0.1:4318/v1/traces' }, true, 0],
])('with %j, tracing is on: %s, after %i warnings', async (environment, isOn, warningCount) => {
  exportSpans.mockClear();
  const warn = vi.fn();
  await startTracing(environment, 'countersign', { warn });
  expect(exportSpans).toHaveBeenCalledTimes(Number(isOn));
  expect(warn).toHaveBeenCalledTimes(warningCount);
});
