import { WRITE_WEIGHT } from './faults.ts';
import { kernel } from './kernel.ts';
import { TIMEOUT_MS } from './rules.ts';
import { itemNamed } from './spellings.ts';
import { thingOf } from './target.ts';

const MAX_ANSWER_DELAY_MS = 20_000;
/** About as many as an executor takes to record an outcome, or to decide on a resend. */
const STEPS_AFTER_A_WRITE = 12;

/** The way to the target and back, with a proxy on it that repeats a PUT or DELETE whose answer it lost. */
export class ModelNetwork {
  /** Every write that left a host, whether or not it arrived. */
  writes = [];

  constructor({ faults, target, history }) {
    Object.assign(this, { faults, target, history });
  }

  parse({ method, path, headers, body }) {
    const { host } = kernel;
    const [route, queryText] = path.split('?');
    const [, kind, tag] = route.split('/');
    const query = Object.fromEntries(new URLSearchParams(queryText));
    const item = itemNamed(query.id ?? '');
    const request = { host, method, path, headers, kind, tag, query, item, isWrite: method !== 'GET' };
    if (!request.isWrite) return request;
    const content = body ? JSON.parse(body) : undefined;
    return Object.assign(request, {
      body: content,
      value: content?.value,
      key: headers['idempotency-key'],
      thing: thingOf({ action: kind, item }),
      proposal: this.history.proposalBehind(host, tag),
      handedOver: { step: kernel.step, clockMs: host.clockMs() },
    });
  }

  /** Takes a request as undici's `dispatch` does. */
  dispatch(options, handler) {
    const { faults, target } = this;
    const { host, random } = kernel;
    const request = this.parse(options);
    const weight = request.isWrite ? WRITE_WEIGHT : 1;
    const strikes = (fault) => target.strikes(fault, request);

    let isAborted = false;
    const fail = (error) => kernel.after(1, host, () => handler.onResponseError(controller, error));
    const controller = {
      abort(error) {
        isAborted = true;
        fail(error);
      },
    };
    const answer = (reply) => {
      const { status, body = {}, etag, retryAfterSeconds } = reply;
      request.answer = Object.assign(reply, { step: kernel.step, atMs: kernel.nowMs });
      if (request.isWrite) {
        host.riskyStepsLeft = STEPS_AFTER_A_WRITE;
        kernel.note(`target: answered ${status}`, kernel.trace && `${request.tag} ${JSON.stringify(body)}`);
      }
      faults.interrupt(host, weight);
      if (strikes('answer lost')) return;
      if (strikes('answer cut')) return fail(new Error('The socket closed.'));
      kernel.after(random.between(1, strikes('answer late') ? MAX_ANSWER_DELAY_MS : 30), host, () => {
        if (isAborted) return;
        reply.heardStep = kernel.step;
        const headers = {
          'content-type': 'application/json',
          etag,
          'retry-after': retryAfterSeconds?.toString(),
        };
        handler.onResponseStart(controller, status, headers);
        handler.onResponseData(controller, Buffer.from(JSON.stringify(body)));
        handler.onResponseEnd(controller);
      });
    };

    faults.interrupt(host, weight);
    kernel.after(random.between(0, strikes('connection slow') ? TIMEOUT_MS + 500 : 2), host, () => {
      if (strikes('connection refused')) return fail(new Error('The connection was refused.'));
      handler.onRequestStart(controller);
      if (!isAborted) this.carry(request, answer);
    });
  }

  carry(request, answer) {
    const { target } = this;
    const { random } = kernel;
    const { isWrite, method, host, path } = request;
    if (isWrite) {
      this.writes.push(Object.assign(request, { leftAtMs: kernel.nowMs, leftStep: kernel.step }));
      kernel.note('target: write left', `${host.name} ${path}`);
    }
    if (target.strikes('request lost', request)) return;
    const after = (delayMs, goOn) =>
      kernel.after(isWrite ? target.keepBusy(delayMs) : delayMs, undefined, goOn);
    const slowestMs = target.delayFor(request);
    const delayMs = target.strikes('request slow', request)
      ? random.pick([slowestMs, random.between(1, slowestMs)])
      : random.between(1, 30);
    after(delayMs, () => {
      const reply = target.receive(request);
      request.wasRepeated =
        (method === 'PUT' || method === 'DELETE') && target.strikes('proxy repeats', request);
      if (!request.wasRepeated) return answer(reply);
      const pauseMs = target.delayFor(request, random.between(1, random.pick([30, 30, 2500])));
      after(pauseMs, () => answer(target.receive(request)));
    });
  }
}
