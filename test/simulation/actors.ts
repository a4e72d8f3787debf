// Agents, people and the outside world. They act at random times, and also right after events, since
// that is where the races are.
import { send } from './client.ts';
import { configurationNamed } from './configurations.ts';
import { converse } from './conversation.ts';
import {
  forgeHandoff,
  forgeMessage,
  forgeProgress,
  forgeResume,
  forgeVoter,
  useRetiredKey,
} from './forger.ts';
import { isOpen } from './history.ts';
import { kernel } from './kernel.ts';
import { SIGNERS, tokenIdOf } from './keys.ts';
import { perform } from './performer.ts';
import { proposePlan, reactToPlan } from './planning.ts';
import { PERFORMED, restsOnClocks, RULES, targetsOf, typeOf, WRITES } from './rules.ts';
import { LOCKED, secondSpellingsOf, SPELLABLE_ITEMS } from './spellings.ts';
import { termsOf, useStanding } from './standing.ts';
import { thingOf } from './target.ts';

const SIZES = ['small', 'small', 'small', 'small', 'urgent', 'medium', 'medium', 'large'];
const STANDING_SIZES = ['small', 'routine', 'routine', 'routine', 'weighty'];
const MAX_INTENTS = 9;
const MAX_UNDOS = 5;
const REASON = { reason: 'The simulation says so.' };
const ODD_WISHES = [
  { agent: 'reader', who: 'reader', task: undefined },
  { item: 'vault' },
  { item: LOCKED },
  { item: 'vault', spelling: 'a/../vault' },
  { item: 'vault', spelling: '../vault' },
  { action: 'wipe' },
  { size: 'huge' },
];

/** What a run is about, unless its seed aims at something. */
function drawPlot({ clocksAgree }, mayPerform) {
  const { random } = kernel;
  const usable = Object.keys(WRITES).filter(
    (action) => !WRITES[action].byAgent && (clocksAgree || !restsOnClocks(action)),
  );
  // Resending and undoing have the most ways to go wrong.
  const trait = random.pick(['retentionMs', 'retentionMs', 'undoneBy']);
  const sometimes = (probability, rate) => (random.chance(probability) ? rate : 0);
  const actions = [random.pick(usable), random.pick(usable.filter((action) => WRITES[action][trait]))];
  if (random.chance(0.1)) actions[0] = 'budgeted';
  const converses = random.chance(0.2);
  // The gateway offers no action that the agent performs.
  if (!converses && mayPerform && random.chance(0.25)) actions[0] = random.pick(PERFORMED);
  return {
    actions,
    converses,
    sizes: random.chance(0.15) ? STANDING_SIZES : SIZES,
    planCount: random.chance(0.2) ? 1 : 0,
    handsOff: random.chance(0.2),
    respells: random.chance(0.2),
    rotates: random.chance(0.1),
    meddling: {
      stop: sometimes(0.3, 0.08),
      changeWorld: sometimes(0.4, 0.08),
      reconfigure: sometimes(0.3, 0.06),
      revoke: sometimes(0.08, 0.05),
      cancel: sometimes(0.25, 0.06),
      repeat: sometimes(0.5, 0.08),
      reuseKey: sometimes(0.4, 0.08),
      edit: sometimes(0.3, 0.1),
      vote: sometimes(0.4, 0.08),
      ask: sometimes(0.4, 0.15),
      forgeMessage: sometimes(0.4, 0.25),
      forgeProgress: sometimes(0.1, 0.15),
      forgeToken: sometimes(0.1, 0.1),
    },
  };
}

export class Actors {
  /** The handoffs that have been minted. */
  tasks = [];
  undoCount = 0;
  followerCount = 0;

  constructor(run, aim) {
    const { random } = kernel;
    this.run = run;
    const drawn = drawPlot(run, !aim);
    this.plot = {
      sizes: SIZES,
      edits: Object.keys(RULES),
      ...(aim ? { actions: drawn.actions, ...aim } : drawn),
    };
    const items = this.plot.respells ? [random.pick(SPELLABLE_ITEMS), 'b'] : ['a', 'b', 'c'];
    this.items = this.plot.items ?? items.slice(0, random.between(1, items.length));
  }

  begin() {
    const { run, plot } = this;
    const { random } = kernel;
    const spanMs = plot.spanMs ?? (plot.rotates ? 6000 : random.pick([50, 1000, 6000]));
    const whenever = (act) => run.later(random.between(0, spanMs), act);
    const least = plot.converses || plot.handsOff || plot.planCount ? 0 : 2;
    for (let count = plot.proposalCount ?? least + random.between(0, 2); count > 0; count--)
      whenever(() => this.propose(this.usual()));
    for (let count = plot.planCount ?? 0; count > 0; count--) whenever(() => proposePlan(this));
    if (random.chance(0.25)) whenever(() => this.propose({ ...this.usual(), ...random.pick(ODD_WISHES) }));
    if (random.chance(0.15)) whenever(() => this.propose({ ...this.usual(), action: 'look' }));
    if (plot.meddling.stop && random.chance(0.3)) whenever(() => this.stop({ intent: this.usual() }));
    if (plot.converses) run.later(random.between(0, 1000), () => this.converse());
    if (plot.handsOff) this.handOff();
    if (plot.rotates)
      run.later(random.between(0, 1000), () => run.cluster.rotate(random.pick(plot.signers ?? SIGNERS)));
  }

  usual(
    task = this.tasks.length > 0 && kernel.random.chance(0.5) ? kernel.random.pick(this.tasks) : undefined,
  ) {
    const { random } = kernel;
    const agent = task ? 'desk' : random.pick(['bot', 'bot', 'rival']);
    const [action, size] = [random.pick(this.plot.actions), random.pick(this.plot.sizes)];
    const key = `key-${random.between(1, 12)}`;
    return { agent, who: task?.id ?? agent, task, action, key, item: random.pick(this.items), size };
  }

  spell(item) {
    const { random } = kernel;
    return this.plot.respells && random.chance(0.5) ? random.pick(secondSpellingsOf(item)) : item;
  }

  /** Notes what a client means, and which operation that is, before any service has seen it. */
  intend({ agent, who, task, action, key, item, size, spelling = this.spell(item) }, editors = []) {
    const { intents } = this.run.history;
    const tag = `t${intents.size + 1}`;
    const operation = WRITES[action]?.derivesKey ? `${action} ${item}` : key && `${action} ${agent} ${key}`;
    const tokenIds = [...(task?.ids ?? []), tokenIdOf(agent)];
    const intent = { agent, who, task, tokenIds, action, key, item, spelling, size, tag, editors, operation };
    intents.set(tag, intent);
    return Object.assign(intent, {
      value: tag,
      args: { item: spelling, size, tag, value: tag },
      proposals: [],
    });
  }

  propose(wish, revises) {
    const intent = this.intend(wish);
    const { who, action, args, key } = intent;
    const query = { wait: kernel.random.pick([0, 0, 0, 1]) };
    intent.request = {
      route: 'propose',
      who,
      intent,
      query,
      body: { action, args, key, revises, approved: true },
    };
    send(this.run, intent.request);
    return intent;
  }

  converse() {
    const wish = { ...this.usual(), key: undefined };
    const intents = [wish.action, kernel.random.pick(this.plot.actions)].map((action) => {
      const intent = this.intend({ ...wish, action });
      const request = { route: 'mcp', who: wish.who, intent, tool: action, args: intent.args };
      return Object.assign(intent, { request });
    });
    converse(this.run, intents, { cancelRate: this.plot.cancelRate ?? 0.15 });
  }

  /** Starts a task, or hands one down. What is handed down may ask for more than its parent has. */
  handOff(parent) {
    const { run } = this;
    const { random } = kernel;
    const items = [...new Set([random.pick(this.items), random.pick(this.items)])];
    const { onBehalfOf = random.pick(['ben', 'a customer']) } = parent ?? {};
    const ticket = parent?.ticket ?? this.tasks.length;
    const about = !parent && { onBehalfOf, context: { ticket } };
    const body = { targets: targetsOf(items), ttl: random.pick([3, 60, 60, 60, 60]), ...about };
    const onReply = ({ id, token }) => {
      const held = items.filter((item) => parent?.items.includes(item) ?? true);
      const task = { id, ids: [id, ...(parent?.ids ?? [])], items: held, onBehalfOf, ticket };
      run.tokens.set(id, token);
      this.tasks.push(task);
      for (let count = random.between(1, 2); count > 0; count--)
        run.later(
          random.between(0, random.pick([50, 4000])),
          () => this.isBusy() || this.propose(this.usual(task)),
        );
      if (this.tasks.length < 3 && random.chance(0.6)) this.handOff(random.pick([task, task, undefined]));
    };
    send(run, { route: 'handOff', who: parent?.id ?? 'desk', body, onReply });
  }

  /** Called for each event that the services append. */
  react({ type, data }, proposal) {
    const { run, plot } = this;
    const { random } = kernel;
    if (run.faults.isCalm) return;
    const soon = (act) => run.later(random.between(0, random.pick([10, 80, 80, 1000, 7000])), act);
    if (type === 'StopSet' && random.chance(0.3)) run.later(0, () => this.resume(data.stopId));
    else if (type === 'StopSet' && random.chance(0.6)) soon(() => this.resume(data.stopId));
    if (type === 'KeysRetired') {
      soon(() => forgeHandoff(run, this.intend({ ...this.usual(), agent: 'desk' })));
      soon(() => this.propose(this.usual()));
    }
    if (!proposal) return;
    const { id, status, intent } = proposal;
    const plan = intent.steps ? proposal : intent.plan?.proposal;
    if (plan) reactToPlan(this, type, plan, soon);
    if (plan === proposal) return;
    if (run.history.retiredKeyIds.size > 0 && random.chance(0.4))
      run.later(0, () => useRetiredKey(run, proposal));
    if (type.startsWith('ApprovalRequested')) {
      for (const who of ['ann', 'ben']) if (random.chance(0.85)) soon(() => this.vote(proposal, who));
      if (random.chance(0.3)) soon(() => this.vote(proposal, random.pick(['olga', 'olga', 'bot', 'opal'])));
      if (random.chance(0.1)) soon(() => send(run, { route: 'reject', who: 'ben', id, body: REASON }));
    }
    if (type === 'ProposalApproved' && data.by.some((name) => proposal.terms?.[name]))
      useStanding(this, proposal);
    if (status === 'approved' && WRITES[intent.action]?.byAgent) perform(run, proposal);
    if (type === 'OutcomeBecameUnknown' && random.chance(0.3)) soon(() => this.resolve(proposal));
    if (!isOpen(status) && status !== 'executed' && random.chance(0.25)) soon(() => this.reuseKey(proposal));
    if (status === 'executed' && WRITES[intent.action]?.undoneBy && random.chance(plot.undoRate ?? 0.5))
      soon(() => this.undo(random.pick([proposal, proposal, proposal.original ?? proposal])));
    for (const act in plot.meddling) {
      const rate = plot.meddling[act];
      if (rate > 0 && random.chance(rate)) soon(() => this[act](proposal));
    }
  }

  isBusy() {
    return this.run.history.intents.size >= MAX_INTENTS;
  }

  repeat({ intent, original }) {
    if (original) this.undo(original);
    else if (intent.request) send(this.run, intent.request);
  }

  reuseKey({ intent, id }) {
    const { random } = kernel;
    if (this.isBusy() || !intent.key) return;
    const wish = { ...intent, spelling: undefined, size: random.pick(this.plot.sizes) };
    this.propose(wish, random.pick([id, undefined]));
  }

  edit({ intent: before, id, status, original }) {
    if (this.isBusy() || status === 'proposed' || original) return;
    const who = kernel.random.pick(['ann', 'ben']);
    const intent = this.intend({ ...before, size: kernel.random.pick(SIZES) }, [...before.editors, who]);
    intent.request = { route: 'revise', who, id, body: { args: intent.args } };
    send(this.run, intent.request);
  }

  vote(proposal, who = kernel.random.pick(['ann', 'ben', 'olga', 'bot'])) {
    const { id, digest } = proposal;
    send(this.run, {
      route: 'approve',
      who,
      id,
      body: { digest: kernel.random.chance(0.05) ? 'v1:0' : digest, standing: termsOf(this, proposal, who) },
    });
  }

  ask({ id, intent }) {
    const { random } = kernel;
    const who = random.pick([intent.who ?? 'opal', 'ann']);
    send(this.run, { route: 'getProposal', who, id, query: { wait: random.pick([0, 1]) } });
  }

  cancel({ id, intent }) {
    send(this.run, { route: 'cancel', who: kernel.random.pick([intent.who ?? 'bot', 'opal', 'rival']), id });
  }

  /** The operator looks at the target and says what is there now. A write may still be on its way. */
  resolve(proposal) {
    const outcome = this.run.target.effectsOf(proposal).length > 0 ? 'done' : 'none';
    send(this.run, { route: 'resolve', who: 'opal', id: proposal.id, body: { outcome, ...REASON } });
  }

  undo({ id }) {
    if (this.undoCount++ < MAX_UNDOS) send(this.run, { route: 'undo', who: 'opal', id, body: REASON });
  }

  stop({ intent: { agent, action, item, task } }) {
    const { random } = kernel;
    const byTarget = { target: `${typeOf(action)}/${this.spell(item)}` };
    const byTask = task?.ids ? { task: random.pick(task.ids) } : byTarget;
    const scopes = [{}, { agent }, { action }, { connection: 'shop' }, byTarget, byTask];
    const scope = random.pick(this.plot.stopsNarrowly ? [byTask] : scopes);
    send(this.run, { route: 'stop', who: 'opal', body: { scope, ...REASON } });
  }

  resume(id) {
    const { random } = kernel;
    if (random.chance(0.04)) forgeResume(this.run, id);
    else send(this.run, { route: 'resume', who: random.chance(0.05) ? 'bot' : 'opal', id });
  }

  changeWorld({ intent }) {
    const how = kernel.random.pick(['writes', 'writes', 'writes', 'writes', 'touches', 'deletes']);
    this.run.target.changeFromOutside(thingOf(intent), how);
  }

  reconfigure() {
    const name = kernel.random.pick(this.plot.edits);
    kernel.note(`reconfigured: ${name}`);
    const withinMs = kernel.random.pick([20, 2000]);
    kernel.standStill(configurationNamed(name).then((loaded) => this.run.cluster.deploy(loaded, withinMs)));
  }

  revoke({ intent }) {
    this.run.cluster.revokeToken(kernel.random.pick(['token_ann', 'token_ben', ...intent.tokenIds]));
  }

  forgeMessage(proposal) {
    forgeMessage(this.run, proposal);
  }

  forgeProgress(proposal) {
    forgeProgress(this.run, proposal);
  }

  forgeToken(proposal) {
    forgeVoter(this.run, proposal);
  }
}
