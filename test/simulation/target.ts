import { WRITE_WEIGHT } from './faults.ts';
import { kernel } from './kernel.ts';
import { ITEMS, restsOnClocks, SETTLES_WITHIN_MS, targetsOf, typeOf, WRITES } from './rules.ts';

const MAX_DELAY_MS = 20_000;
const LAGS_MS = [300, 900, 900, 5000];
/** The two forms of an error inside a 200 that Countersign knows with no `failed_when`. */
const ERROR_BODIES = [{ ok: false, error: 'declined' }, { errors: [{ message: 'Declined.' }] }];

/** The system that is written to. It keeps all that it saw and did. */
export class ModelTarget {
  /** Each thing's changes, oldest first. Reads come from a replica, which may lag but never goes back. */
  changes = new Map();
  looks = [];
  /** One for each write that took effect, however often a proxy repeated it. */
  effects = [];
  /** The writes whose key the target knows: those that it has carried out, and jobs that are yet to run. */
  taken = [];
  /** Until then a write is on its way, a job is running or the replica is behind. */
  busyUntilMs = 0;

  constructor({ faults, clockSpreadMs }) {
    this.faults = faults;
    // A declared span has to allow for the clocks, and the target uses all the rest of it.
    this.boundedDelayMs = SETTLES_WITHIN_MS - clockSpreadMs - 1;
    this.clockSpreadMs = clockSpreadMs;
    for (const thing of targetsOf(ITEMS)) this.changesOf(thing);
  }

  changesOf(thing) {
    if (!this.changes.has(thing))
      this.changes.set(thing, [{ value: 'first', version: 1, step: 0, visibleAtMs: 0 }]);
    return this.changes.get(thing);
  }

  stateOf(thing) {
    return this.changesOf(thing).at(-1);
  }

  /** The network, a proxy, a job and the replica together stay within what a write's action has declared. */
  delayFor(request, wantedMs = MAX_DELAY_MS) {
    const isBounded = request.isWrite && restsOnClocks(request.kind);
    const leftMs = isBounded ? request.leftAtMs + this.boundedDelayMs - kernel.nowMs : Infinity;
    return Math.min(wantedMs, leftMs);
  }

  keepBusy(forMs) {
    this.busyUntilMs = Math.max(this.busyUntilMs, kernel.nowMs + forMs);
    return forMs;
  }

  strikes(fault, request) {
    return this.faults.strikes(fault, request?.host, !request || request.isWrite ? WRITE_WEIGHT : 1);
  }

  /** When reads will show what happens now. */
  visibleAtMs(write) {
    const { random } = kernel;
    const lagMs = this.strikes('reads lag', write) ? random.between(100, random.pick(LAGS_MS)) : 0;
    return kernel.nowMs + this.keepBusy(write ? this.delayFor(write, lagMs) : lagMs);
  }

  /** A thing with no value is gone. `write` is missing for someone else's change. */
  record(thing, value, visibleAtMs, write) {
    const before = this.stateOf(thing);
    const change = { value, version: before.version + 1, step: kernel.step, write };
    this.changesOf(thing).push(
      Object.assign(change, { visibleAtMs: Math.max(visibleAtMs, before.visibleAtMs) }),
    );
    return change;
  }

  /** Someone else writes a new value, deletes the thing, or changes only what no action binds. */
  changeFromOutside(thing, how) {
    const value = { writes: `outside-${kernel.step}`, touches: this.stateOf(thing).value }[how];
    this.record(thing, value, this.visibleAtMs()).isUnbound = how === 'touches';
    kernel.note('world changed', `${thing} ${value}`);
  }

  /** The reply to one arrival of a request. */
  receive(request) {
    const strikes = (fault) => this.strikes(fault, request);
    if (strikes('4xx')) return { status: 422 };
    if (strikes('5xx before')) return { status: 503 };
    if (strikes('rate limited')) return { status: 429, retryAfterSeconds: kernel.random.between(1, 3) };
    if (strikes('refused with 200')) return this.declined(request);
    const reply = request.isWrite ? this.write(request) : this.read(request);
    return strikes('5xx after') ? { status: 500 } : reply;
  }

  declined({ kind }) {
    const body = WRITES[kind]?.hasFailedWhen ? { declined: true } : kernel.random.pick(ERROR_BODIES);
    return { status: 200, body };
  }

  read({ host, kind, tag, item }) {
    const isVisible = ({ visibleAtMs }) => visibleAtMs <= kernel.nowMs;
    if (kind === 'effects') {
      const effect = this.effects.find((done) => done.key === tag && isVisible(done));
      return effect ? { status: 200, body: { id: effect.step, tag: effect.write.tag } } : { status: 404 };
    }
    const change = this.changesOf(`${kind}/${item}`).findLast(isVisible);
    const { value, version } = change;
    this.looks.push({ host, tag, value, change, step: kernel.step, atMs: kernel.nowMs });
    kernel.trace?.(`${String(kernel.nowMs).padStart(6)} ms  target: look  ${host.name} ${tag} sees ${value}`);
    return value ? { status: 200, body: { value, version }, etag: `"${version}"` } : { status: 404 };
  }

  write(write) {
    const { kind, tag, key } = write;
    const { retentionMs, verifies, hasFailedWhen } = WRITES[kind];
    const keptMs = retentionMs + this.boundedDelayMs + this.clockSpreadMs;
    const earlier = this.taken.find((other) => other.key === key && kernel.nowMs < other.atMs + keptMs);
    if (earlier) {
      kernel.note('target: repeat ignored', tag);
      return earlier.isJob ? { status: 202 } : { status: 200, body: { tag } };
    }
    const refusal = this.refusalOf(write);
    if (refusal) return refusal;
    if (this.strikes('job dropped', write)) return { status: 202 };
    if (this.strikes('job finishes later', write)) return this.startJob(write);
    // Nothing but `verify` could tell, so only actions that have one meet this.
    if (verifies && this.strikes('write ignored', write)) write.wasIgnored = true;
    else this.carryOut(write);
    // As in GraphQL, a part of the reply may fail although the write has not.
    const hasError = !hasFailedWhen && this.strikes('error beside the effect', write);
    return { status: 200, body: hasError ? { tag, errors: ['No preview.'] } : { tag } };
  }

  refusalOf(write) {
    const { kind, tag, headers, value } = write;
    const { isConditional, refusesRepeat, hasFailedWhen, method } = WRITES[kind];
    const state = this.stateOf(write.thing);
    const meetsCondition =
      'if-match' in headers
        ? headers['if-match'] === `"${state.version}"`
        : !('if-none-match' in headers && state.value);
    if (isConditional && !meetsCondition) {
      kernel.note('target: condition failed', tag);
      return { status: 412 };
    }
    if (method === 'delete' && !state.value) return { status: 404 };
    if (!refusesRepeat || state.value !== value) return undefined;
    kernel.note('target: done already', tag);
    return hasFailedWhen ? this.declined(write) : { status: 405 };
  }

  startJob(write) {
    const job = { key: write.key, atMs: kernel.nowMs, isJob: true };
    this.taken.push(job);
    const delayMs = this.delayFor(write, kernel.random.between(1, kernel.random.pick([200, 2000, 12_000])));
    kernel.after(this.keepBusy(delayMs), undefined, () => {
      this.taken.splice(this.taken.indexOf(job), 1);
      if (!this.refusalOf(write)) this.carryOut(write);
    });
    return { status: 202 };
  }

  carryOut(write) {
    const { kind, tag, key, thing, value } = write;
    const before = this.stateOf(thing);
    const visibleAtMs = this.visibleAtMs(write);
    const change = WRITES[kind].isUnseen ? undefined : this.record(thing, value, visibleAtMs, write);
    kernel.note(write.effect ? "target: a proxy's repeat applied" : 'target: effect', `${tag} on ${thing}`);
    if (write.effect) return;
    write.effect = { write, key, before, change, visibleAtMs, step: kernel.step, atMs: kernel.nowMs };
    this.effects.push(write.effect);
    this.taken.push(write.effect);
  }

  effectsOf(proposal) {
    return this.effects.filter(({ write }) => write.proposal === proposal);
  }
}

export const thingOf = ({ action, item }) => `${typeOf(action)}/${item}`;
