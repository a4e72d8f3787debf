import { isRefusal } from '@countersign/core';
import { parseInput } from '@countersign/http';
import { kernel } from './kernel.ts';
import { tokenOf } from './keys.ts';
import { reportError } from './process.ts';
import { RULES } from './rules.ts';

const MAX_TRIES = 3;
const PATIENCE_MS = 1500;
const STAYS_CONNECTED = new AbortController().signal;

/** What the HTTP server does with a request: the real gate, the real schemas and the real handler. */
async function serve(host, { route: name, who, id = '', body = {} }) {
  const { service, route } = host.routes.get(name);
  const token = tokenOf(who, who in RULES.usual.agents ? 'agent' : 'person');
  const admitted = await host.gate.admit(token, route.access, route.worksWhileInactive);
  if (isRefusal(admitted)) return admitted;
  return route.handle(service, {
    ...admitted,
    id,
    body: route.body && parseInput('body', route.body, body),
    query: route.query && parseInput('query', route.query, {}),
    header: () => undefined,
    signal: STAYS_CONNECTED,
  });
}

/** Sends a request to any process that serves it, and again if no answer comes, as a client would. */
export function send(run, request, tries = 1) {
  const { history, cluster } = run;
  const call = { ...request, sentStep: kernel.step };
  history.calls.push(call);
  run.later(PATIENCE_MS, () => {
    const isAnswered = call.reply || (call.refusal && call.refusal !== 'configuration_inactive');
    if (!isAnswered && tries < MAX_TRIES) send(run, request, tries + 1);
  });

  const host = kernel.random.pick(cluster.hosts.filter(({ routes }) => routes?.has(call.route)));
  if (!host) return;
  const hear = (answer) => {
    Object.assign(call, { reply: answer.body, refusal: answer.code, answeredStep: kernel.step });
    const what = answer.code ? `refused: ${answer.code}` : `answered: ${call.route}`;
    kernel.note(what, kernel.trace && `${host.name} ${JSON.stringify(request)} ${answer.body?.status ?? ''}`);
    if (answer.body?.replayed) kernel.note('replayed');
  };
  kernel.after(kernel.random.between(0, 5), host, () =>
    serve(host, call).then(hear, (error) => reportError(run, host, error)),
  );
}
