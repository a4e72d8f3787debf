import { parseInput } from '@countersign/http';
import { callTool } from '../../services/proposer/src/mcp/call.ts';
import { SentArguments } from '../../services/proposer/src/mcp/sent-arguments.ts';
import { kernel } from './kernel.ts';
import { reportError } from './process.ts';

const MAX_TRIES = 3;
const PATIENCE_MS = 1500;
const GATEWAY_WAIT_MS = 2000;

/** What the HTTP server does with a request: the real gate, the real schemas and the real handler. */
async function serveRoute(host, { route: name, token, id = '', body = {}, query = {}, hangsUpAfterMs }) {
  const caller = new AbortController();
  if (hangsUpAfterMs !== undefined) kernel.after(hangsUpAfterMs, host, () => caller.abort());
  const { service, route } = host.routes.get(name);
  const admitted = await host.gate.admit(token, route.access, route.worksWhileInactive);
  if (!admitted.ok) return admitted.reason;
  const handled = await route.handle(service, {
    ...admitted.value,
    id,
    body: route.body && parseInput('body', route.body, body),
    query: route.query && parseInput('query', route.query, query),
    header: () => undefined,
    signal: caller.signal,
  });
  const reply = handled.ok && handled.value.later ? await handled.value.later() : handled;
  return reply.ok ? reply.value : reply.reason;
}

/** What the gateway does with a tool call or its cancellation, less JSON-RPC. */
async function serveMcp(host, call) {
  const { service: proposer, cancellations } = host.routes.get('mcp');
  const answerByMs = host.clockMs() + GATEWAY_WAIT_MS;
  const { value: admitted, reason: refusal } = await host.gate.admit(call.token, 'agent');
  if (refusal) return refusal;
  const sender = { principal: admitted.principal, session: undefined };
  if (call.cancels) return cancellations.cancel(sender, call.cancels.requestId).then(() => ({}));

  const abandoning = new AbortController();
  const { signal } = abandoning;
  signal.onabort = () => (call.abandonedStep = kernel.step);
  const release = cancellations.hold(sender, call.requestId, abandoning);
  const sentArguments = new SentArguments(call.args, () => undefined);
  const exchange = { ...admitted, proposer, sentArguments, answerByMs, signal, abandoned: signal };
  try {
    const { _meta, isError = false } = await callTool(exchange, call.tool, { mcpReq: { requestState() {} } });
    return _meta['countersign/refusal'] ?? { body: { isError, ..._meta['countersign/proposal'] } };
  } catch (error) {
    if (error.message.includes('unknown_tool')) return { code: 'unknown_tool' };
    throw error;
  } finally {
    release();
  }
}

/** Sends a request to any process that serves it, and again if no answer comes, as a client would. */
export function send(run, request, tries = 1) {
  const { history, cluster } = run;
  const { who, route, onReply } = request;
  const call = {
    token: run.tokens.get(who),
    ...request,
    requestId: history.calls.length,
    sentStep: kernel.step,
  };
  history.calls.push(call);
  run.later(PATIENCE_MS, () => {
    const isAnswered =
      call.answeredStep &&
      !['configuration_inactive', 'store_unavailable', 'finish_delayed'].includes(call.refusal);
    if (!isAnswered && !call.isCancelled && call.hangsUpAfterMs === undefined && tries < MAX_TRIES)
      send(run, request, tries + 1);
  });

  const host = kernel.random.pick(cluster.hosts.filter(({ routes }) => routes?.has(route)));
  if (!host) return call;
  const hear = ({ body: reply, code }) => {
    Object.assign(call, { host, reply, refusal: code, answeredStep: kernel.step });
    const { tool = '', id = '', body = call.args } = call;
    const detail =
      kernel.trace &&
      `${host.name} ${who} ${tool}${id} ${JSON.stringify(body)} ${reply?.id} ${reply?.status}`;
    kernel.note(code ? `refused: ${code}` : `answered: ${route}`, detail);
    if (reply?.replayed) kernel.note('replayed');
    if (reply && onReply) run.later(0, () => onReply(reply));
  };
  const serve = route === 'mcp' ? serveMcp : serveRoute;
  kernel.after(kernel.random.between(0, 5), host, () =>
    serve(host, call).then(hear, (error) => reportError(run, host, error)),
  );
  return call;
}
