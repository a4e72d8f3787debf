import { WRITE_WEIGHT } from './faults.ts';
import { kernel } from './kernel.ts';
import { ITEMS, restsOnClocks, SETTLES_WITHIN_MS, TIMEOUT_MS, WRITES } from './rules.ts';

const MAX_DELAY_MS = 20_000;
/** About as many as an executor takes to record an outcome, or to decide on a resend. */
const STEPS_AFTER_A_WRITE = 12;

/** The system that is written to, and the network on the way to it. It keeps all that it saw and did. */
export class ModelTarget {
  /** A value never comes back, so equal values mean that nothing has changed. */
  items = new Map(ITEMS.map((name) => [name, { value: `first-${name}`, version: 1 }]));
  /** Every write that left a host, whether or not it arrived. */
  writes = [];
  looks = [];
  effects = [];
  travellingCount = 0;

  constructor(faults, { clockSpreadMs }) {
    this.faults = faults;
    // A declared span has to allow for the clocks, and the target uses all the rest of it.
    this.boundedDelayMs = SETTLES_WITHIN_MS - clockSpreadMs - 1;
    this.clockSpreadMs = clockSpreadMs;
  }

  /** Someone else's change. Only its version shows a change outside what is bound. */
  change(name, { isBound }) {
    const item = this.items.get(name);
    item.version++;
    if (isBound) item.value = `outside-${kernel.step}`;
    kernel.note('world changed', `${name} ${item.value}`);
  }

  read({ host, kind, name, tag }) {
    if (kind === 'effects') {
      const effect = this.effects.find(({ key }) => key === name);
      return effect ? { status: 200, body: { tag: effect.tag } } : { status: 404 };
    }
    const { value, version } = this.items.get(name) ?? {};
    this.looks.push({ host, name, tag, value, step: kernel.step });
    return value ? { status: 200, body: { value, version }, etag: `"${version}"` } : { status: 404 };
  }

  write(request) {
    const { kind, name, tag, headers } = request;
    const { retentionMs, isConditional, isUnseen } = WRITES[kind];
    const key = headers['idempotency-key'];
    const keptMs = retentionMs + this.boundedDelayMs + this.clockSpreadMs;
    const earlier = this.effects.find((effect) => effect.key === key && kernel.nowMs < effect.atMs + keptMs);
    if (earlier) {
      kernel.note('target: repeat ignored', tag);
      return { status: 200, body: { tag: earlier.tag } };
    }
    const item = this.items.get(name) ?? { version: 0 };
    if (isConditional && 'if-match' in headers && headers['if-match'] !== `"${item.version}"`) {
      kernel.note('target: condition failed', tag);
      return { status: 412 };
    }
    this.effects.push({ key, tag, name, before: item.value, step: kernel.step, atMs: kernel.nowMs });
    if (!isUnseen) Object.assign(item, { value: tag, version: item.version + 1 });
    kernel.note('target: effect', `${tag} on ${name}`);
    return { status: 200, body: { tag } };
  }

  /** Takes a request as undici's `dispatch` does. */
  dispatch({ method, path, headers, body }, handler) {
    const { faults } = this;
    const { host, random } = kernel;
    const [, kind, name, tag] = path.split('/');
    const isWrite = method !== 'GET';
    const handedOver = { step: kernel.step, clockMs: host.clockMs() };
    const request = { host, method, path, headers, body, kind, name, tag, isWrite, handedOver };
    const weight = isWrite ? WRITE_WEIGHT : 1;
    const strikes = (fault) => faults.strikes(fault, host, weight);

    let isAborted = false;
    const fail = (error) => kernel.after(1, host, () => handler.onResponseError(controller, error));
    const controller = {
      abort(error) {
        isAborted = true;
        fail(error);
      },
    };
    const answer = ({ status, body: content = {}, etag }) => {
      if (isWrite) host.riskyStepsLeft = STEPS_AFTER_A_WRITE;
      faults.interrupt(host, weight);
      if (strikes('answer lost')) return;
      if (strikes('answer cut')) return fail(new Error('The socket closed.'));
      kernel.after(random.between(1, strikes('answer late') ? MAX_DELAY_MS : 30), host, () => {
        if (isAborted) return;
        handler.onResponseStart(controller, status, { 'content-type': 'application/json', etag });
        handler.onResponseData(controller, Buffer.from(JSON.stringify(content)));
        handler.onResponseEnd(controller);
      });
    };

    faults.interrupt(host, weight);
    kernel.after(random.between(0, strikes('connection slow') ? TIMEOUT_MS + 500 : 2), host, () => {
      if (strikes('connection refused')) return fail(new Error('The connection was refused.'));
      handler.onRequestStart(controller);
      if (!isAborted) this.carry(request, strikes, answer);
    });
  }

  carry(request, strikes, answer) {
    const { isWrite, kind, host, path } = request;
    if (isWrite) {
      this.writes.push({ ...request, leftAtMs: kernel.nowMs });
      kernel.note('target: write left', `${host.name} ${path}`);
    }
    if (strikes('request lost')) return;
    const slowestMs = isWrite && restsOnClocks(kind) ? this.boundedDelayMs : MAX_DELAY_MS;
    const { random } = kernel;
    const delayMs = strikes('request slow')
      ? random.pick([slowestMs, random.between(1, slowestMs)])
      : random.between(1, 30);
    this.travellingCount += Number(isWrite);
    kernel.after(delayMs, undefined, () => {
      this.travellingCount -= Number(isWrite);
      if (strikes('4xx')) return answer({ status: 422 });
      if (strikes('5xx before')) return answer({ status: 503 });
      const reply = isWrite ? this.write(request) : this.read(request);
      answer(strikes('5xx after') ? { status: 500 } : reply);
    });
  }
}
