import { sha256, type SignedEvent, type SignerName } from '@countersign/core';
import { tryWithin, type Logger, type RunningService } from '@countersign/process';
import { ROOT_CONTEXT, SpanStatusCode, trace, type Attributes, type Context } from '@opentelemetry/api';
import { parseTraceParent, setGlobalErrorHandler } from '@opentelemetry/core';
import {
  defaultResource,
  detectResources,
  envDetector,
  resourceFromAttributes,
} from '@opentelemetry/resources';
import { BasicTracerProvider, BatchSpanProcessor } from '@opentelemetry/sdk-trace-base';
import { stageEndedBy, type EndedStage } from './stage.ts';

export interface Tracing extends RunningService {
  traceAppended(service: SignerName, event: SignedEvent, state: unknown): void;
}

/** How long a shutdown waits for the collector to take the last spans. */
const FLUSH_TIMEOUT_MS = 1000;
const WARNING_PAUSE_MS = 60_000;

function contextOfAgent(traceparent: string | null): Context {
  const parent = traceparent === null ? null : parseTraceParent(traceparent);
  return parent ? trace.setSpanContext(ROOT_CONTEXT, { ...parent, isRemote: true }) : ROOT_CONTEXT;
}

/** Only ids, configured names and codes, which are public on the topics too. */
function attributesOf(
  service: SignerName,
  { data }: SignedEvent,
  { type, status, proposal }: EndedStage,
): Attributes {
  return {
    'countersign.service': service,
    'countersign.event': type,
    'countersign.proposal.id': proposal.id,
    'countersign.agent': proposal.facts.agent,
    'countersign.action': proposal.facts.action ?? undefined,
    'countersign.status': status,
    'countersign.code': data.code as string | undefined,
    'countersign.attempt': data.attempt as number | undefined,
  };
}

function warnOfLostSpans(logger: Logger): void {
  let quietUntilMs = 0;
  setGlobalErrorHandler((error) => {
    if (performance.now() < quietUntilMs) return;
    quietUntilMs = performance.now() + WARNING_PAUSE_MS;
    logger.warn({ err: error }, 'Spans were lost: the collector did not take them.');
  });
}

/**
 * Makes one span for each event, as a child of the span of the proposal's first event. The ids of that parent span
 * are derived from the proposal's id, so all processes agree on the parent and on sampling without talking to each
 * other.
 */
export async function exportSpans(
  protocol: 'http/protobuf' | 'http/json',
  serviceName: string,
  logger: Logger,
): Promise<Tracing> {
  const { OTLPTraceExporter } =
    protocol === 'http/json'
      ? await import('@opentelemetry/exporter-trace-otlp-http')
      : await import('@opentelemetry/exporter-trace-otlp-proto');
  warnOfLostSpans(logger);
  let seed = '';
  const provider = new BasicTracerProvider({
    resource: defaultResource()
      .merge(resourceFromAttributes({ 'service.name': serviceName }))
      .merge(detectResources({ detectors: [envDetector] })),
    idGenerator: { generateTraceId: () => seed.slice(0, 32), generateSpanId: () => seed.slice(32, 48) },
    spanProcessors: [new BatchSpanProcessor(new OTLPTraceExporter())],
  });
  const tracer = provider.getTracer('countersign');
  const start = (name: string, id: string, startMs: number, parent: Context) => {
    seed = sha256(id);
    return tracer.startSpan(`countersign.${name}`, { startTime: new Date(startMs) }, parent);
  };

  return {
    traceAppended(service, event, state) {
      const ended = stageEndedBy(event, state);
      if (!ended) return;
      const { id, proposedAtMs, facts, details } = ended.proposal;
      // A span that is never ended is never exported, so for later events this one serves only as the parent.
      const first = start(
        'propose',
        id,
        proposedAtMs,
        contextOfAgent(details?.traceparent ?? facts.traceparent ?? null),
      );
      if (!first.isRecording()) return;
      const span =
        ended.stage === 'propose'
          ? first
          : start(ended.stage, event.id, ended.fromMs, trace.setSpan(ROOT_CONTEXT, first));
      span.setAttributes(attributesOf(service, event, ended));
      if (ended.status === 'failed' || ended.status === 'unknown')
        span.setStatus({ code: SpanStatusCode.ERROR });
      span.end(new Date(ended.toMs));
    },
    stop: () => tryWithin(FLUSH_TIMEOUT_MS, () => provider.shutdown()),
  };
}
