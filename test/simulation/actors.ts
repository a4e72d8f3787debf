// Agents, people and the outside world. They act at random times, and also right after events, since
// that is where the races are.
import { send } from './client.ts';
import { forgeMessage, forgeProgress, forgeResume } from './forger.ts';
import { isOpen } from './history.ts';
import { kernel } from './kernel.ts';
import { restsOnClocks, RULES, WRITES } from './rules.ts';

const SIZES = ['small', 'small', 'small', 'small', 'urgent', 'medium', 'medium', 'large'];
const MAX_INTENTS = 9;
const REASON = { reason: 'The simulation says so.' };

export class Actors {
  constructor(run, aim) {
    const { random } = kernel;
    this.run = run;
    const usable = Object.keys(WRITES).filter((action) => run.clocksAgree || !restsOnClocks(action));
    // Resending has the most ways to go wrong.
    this.actions = [random.pick(usable), random.pick(usable.filter((action) => WRITES[action].retentionMs))];
    if (aim?.action) this.actions = [aim.action];
    this.items = ['a', 'b', 'c'].slice(0, random.between(1, 3));
    const sometimes = (probability, rate) => (random.chance(probability) ? rate : 0);
    this.meddling = aim?.meddling ?? {
      stop: sometimes(0.3, 0.08),
      changeWorld: sometimes(0.4, 0.08),
      reconfigure: sometimes(0.25, 0.06),
      revoke: sometimes(0.08, 0.05),
      cancel: sometimes(0.25, 0.06),
      repeat: sometimes(0.5, 0.08),
      reuseKey: sometimes(0.4, 0.08),
      edit: sometimes(0.3, 0.1),
      vote: sometimes(0.4, 0.08),
      forgeMessage: sometimes(0.4, 0.25),
      forgeProgress: sometimes(0.1, 0.15),
    };
  }

  begin() {
    const { run } = this;
    const { random } = kernel;
    const spanMs = random.pick([50, 1000, 6000]);
    const whenever = (act) => run.later(random.between(0, spanMs), act);
    for (let count = random.between(2, 4); count > 0; count--) whenever(() => this.propose(this.usual()));
    const odd = [
      { agent: 'reader' },
      { item: 'vault' },
      { item: '../a' },
      { action: 'wipe' },
      { size: 'huge' },
    ];
    if (random.chance(0.25)) whenever(() => this.propose({ ...this.usual(), ...random.pick(odd) }));
    if (random.chance(0.15)) whenever(() => this.propose({ ...this.usual(), action: 'look' }));
    if (this.meddling.stop && random.chance(0.3)) whenever(() => this.stop({ intent: this.usual() }));
  }

  usual() {
    const { random } = kernel;
    const [agent, action] = [random.pick(['bot', 'bot', 'rival']), random.pick(this.actions)];
    const key = `key-${random.between(1, 12)}`;
    return { agent, action, key, item: random.pick(this.items), size: random.pick(SIZES) };
  }

  /** Notes what a client means, and which operation that is, before any service has seen it. */
  intend({ agent, action, key, item, size }, editors = []) {
    const { intents } = this.run.history;
    const tag = `t${intents.size + 1}`;
    const operation = WRITES[action]?.derivesKey ? `${action} ${item}` : `${action} ${agent} ${key}`;
    const intent = { agent, action, key, item, size, tag, editors, operation, proposals: [] };
    intents.set(tag, intent);
    return Object.assign(intent, { args: { item, size, tag } });
  }

  propose(wish, revises) {
    const intent = this.intend(wish);
    const { agent, action, args, key } = intent;
    intent.request = { route: 'propose', who: agent, body: { action, args, key, revises, approved: true } };
    send(this.run, intent.request);
    return intent;
  }

  /** Called for each event that the services append. */
  react({ type, data }, proposal) {
    const { run } = this;
    const { random } = kernel;
    if (run.faults.isCalm) return;
    const soon = (act) => run.later(random.between(0, random.pick([10, 80, 80, 1000, 7000])), act);
    if (type === 'StopSet' && random.chance(0.3)) run.later(0, () => this.resume(data.stopId));
    else if (type === 'StopSet' && random.chance(0.6)) soon(() => this.resume(data.stopId));
    if (!proposal) return;
    if (type === 'ApprovalRequested') {
      for (const who of ['ann', 'ben']) if (random.chance(0.85)) soon(() => this.vote(proposal, who));
      if (random.chance(0.3)) soon(() => this.vote(proposal, random.pick(['olga', 'olga', 'bot', 'opal'])));
      if (random.chance(0.1))
        soon(() => send(run, { route: 'reject', who: 'ben', id: proposal.id, body: REASON }));
    }
    if (type === 'OutcomeBecameUnknown' && random.chance(0.3)) soon(() => this.resolve(proposal));
    if (!isOpen(proposal.status) && proposal.status !== 'executed' && random.chance(0.25))
      soon(() => this.reuseKey(proposal));
    for (const act in this.meddling) {
      const rate = this.meddling[act];
      if (rate > 0 && random.chance(rate)) soon(() => this[act](proposal));
    }
  }

  isBusy() {
    return this.run.history.intents.size >= MAX_INTENTS;
  }

  repeat({ intent }) {
    send(this.run, intent.request);
  }

  reuseKey({ intent, id }) {
    const { random } = kernel;
    if (!this.isBusy()) this.propose({ ...intent, size: random.pick(SIZES) }, random.pick([id, undefined]));
  }

  edit({ intent: original, id, status }) {
    if (this.isBusy() || status === 'proposed') return;
    const who = kernel.random.pick(['ann', 'ben']);
    const intent = this.intend({ ...original, size: kernel.random.pick(SIZES) }, [...original.editors, who]);
    intent.request = { route: 'revise', who, id, body: { args: intent.args } };
    send(this.run, intent.request);
  }

  vote({ id, digest }, who = kernel.random.pick(['ann', 'ben', 'olga', 'bot'])) {
    send(this.run, {
      route: 'approve',
      who,
      id,
      body: { digest: kernel.random.chance(0.05) ? 'v1:0' : digest },
    });
  }

  cancel({ id, intent }) {
    send(this.run, { route: 'cancel', who: kernel.random.pick([intent.agent, 'opal', 'rival']), id });
  }

  /** The operator looks at the target and says what is there now. A write may still be on its way. */
  resolve({ id, intent }) {
    const outcome = this.run.target.effects.some(({ tag }) => tag === intent.tag) ? 'done' : 'none';
    send(this.run, { route: 'resolve', who: 'opal', id, body: { outcome, ...REASON } });
  }

  stop({ intent: { agent, action, item } }) {
    const scopes = [{}, { agent }, { action }, { connection: 'shop' }, { target: `item/${item}` }];
    send(this.run, { route: 'stop', who: 'opal', body: { scope: kernel.random.pick(scopes), ...REASON } });
  }

  resume(id) {
    const { random } = kernel;
    if (random.chance(0.04)) forgeResume(this.run, id);
    else send(this.run, { route: 'resume', who: random.chance(0.05) ? 'bot' : 'opal', id });
  }

  changeWorld() {
    const { random } = kernel;
    this.run.target.change(random.pick(this.items), { isBound: random.chance(0.75) });
  }

  reconfigure() {
    const name = kernel.random.pick(Object.keys(RULES));
    kernel.note('reconfigured', name);
    this.run.cluster.deploy(this.run.configurations[name], kernel.random.pick([20, 2000]));
  }

  revoke() {
    this.run.cluster.revokeToken(kernel.random.pick(['ann', 'ben', 'bot']));
  }

  forgeMessage(proposal) {
    forgeMessage(this.run, proposal);
  }

  forgeProgress(proposal) {
    forgeProgress(this.run, proposal);
  }
}
