// The rules of the simulated business as plain tables. Configuration files are written from them, and the
// checkers read them directly, so no checker depends on how production reads a configuration.
import { LOCKED, SPELLABLE_ITEMS } from './spellings.ts';

export const TIMEOUT_MS = 2000;
export const SETTLES_WITHIN_MS = 3000;
export const LEASE_MS = 2000;
export const BRIEF_RETENTION_MS = 10_000;
export const BUDGET_ROLE = 'treasurer';
export const BUDGET_EXPIRES_MS = 7000;
export const ENVIRONMENT = { READ_TOKEN: 'simulated-read-token', WRITE_TOKEN: 'simulated-write-token' };

const DAY_MS = 86_400_000;

/**
 * What the target guarantees for each write, and what its action declares. A write is a POST unless it has a
 * `method`. An unseen effect, like an email, leaves the observed state alone, and a blind action observes nothing.
 * Past `max` a limit denies, and past `budget` one asks.
 */
export const WRITES = {
  plain: {},
  plain_found: { reconciles: true, isUnseen: true },
  plain_settling: { reconciles: true, settles: true },
  plain_verified: { verifies: true },
  plain_declining: { hasFailedWhen: true },
  keyed: { retentionMs: DAY_MS },
  keyed_unseen: { retentionMs: DAY_MS, isUnseen: true },
  keyed_briefly: { retentionMs: BRIEF_RETENTION_MS, isUnseen: true },
  keyed_settling: { retentionMs: DAY_MS, reconciles: true, settles: true },
  guarded: { isConditional: true },
  guarded_keyed: { isConditional: true, retentionMs: DAY_MS },
  guarded_settling: { isConditional: true, retentionMs: DAY_MS, reconciles: true, settles: true },
  once_per_item: { derivesKey: true, isUnseen: true },
  capped: { max: 1, isUnseen: true },
  capped_per_item: { max: 1, isCappedPerItem: true, isUnseen: true },
  budgeted: { budget: 2, isUnseen: true },
  put: { method: 'put', undoneBy: 'put' },
  put_guarded: { method: 'put', isConditional: true, undoneBy: 'put_guarded' },
  put_verified: { method: 'put', refusesRepeat: true, verifies: true, undoneBy: 'put_verified' },
  put_found: { method: 'put', refusesRepeat: true, reconciles: true },
  put_declining: { method: 'put', refusesRepeat: true, hasFailedWhen: true },
  put_blind: { method: 'put', isBlind: true },
  put_file: { method: 'put', isPath: true },
  remove: { method: 'delete', undoneBy: 'put' },
  remove_verified: { method: 'delete', verifies: true },
  performed: { byAgent: true, undoneBy: 'put' },
  performed_blind: { byAgent: true, isBlind: true, max: 1, isCappedPerItem: true },
  performed_budgeted: { byAgent: true, isBlind: true, budget: 1 },
  performed_found: { byAgent: true, reconciles: true, verifies: true },
};

export const PERFORMED = Object.keys(WRITES).filter((action) => WRITES[action].byAgent);

/** These declare a span of time, and so rest on clocks that agree. */
export const restsOnClocks = (action) =>
  WRITES[action].settles === true || WRITES[action].retentionMs === BRIEF_RETENTION_MS;

/** Files are other things than items, because Countersign resolves the dots in a path and refuses them in an id. */
export const typeOf = (action) => (WRITES[action]?.isPath ? 'file' : 'item');
export const targetsOf = (items) => items.flatMap((item) => [`item/${item}`, `file/${item}`]);

const ACTIONS = [...Object.keys(WRITES), 'look'];
export const ITEMS = ['a', 'b', 'c', 'probe', LOCKED, ...SPELLABLE_ITEMS];

const USUAL = {
  actions: ACTIONS,
  agents: {
    bot: { actions: ACTIONS, items: ITEMS, owner: 'olga' },
    rival: { actions: ACTIONS, items: ITEMS },
    desk: { actions: ACTIONS, items: ITEMS, handoff: 'required' },
    reader: { actions: ['look'], items: ITEMS },
  },
  people: {
    ann: ['approver'],
    ben: ['approver', BUDGET_ROLE],
    olga: ['approver', BUDGET_ROLE],
    opal: ['operator'],
  },
  /** By a proposal's `size`. A size that is missing here is denied. */
  policy: {
    small: { quorum: 0, expiresMs: 40_000 },
    urgent: { quorum: 0, expiresMs: 2000 },
    medium: { quorum: 1, expiresMs: 6000 },
    large: { quorum: 2, expiresMs: 9000 },
    routine: { quorum: 1, expiresMs: 6000, offersStanding: true },
    customary: { quorum: 1, expiresMs: 6000, offersStanding: true },
    weighty: { quorum: 2, expiresMs: 9000, offersStanding: true },
  },
  wording: 'Put it back by hand.',
  /** What the actions do. An edit here voids what is waiting. */
  substance: { edition: 1, bind: ['value'] },
};

const edited = (substance) => ({ ...USUAL, substance: { ...USUAL.substance, ...substance } });

export const RULES = {
  usual: USUAL,
  strict: {
    ...USUAL,
    policy: {
      small: { quorum: 1, expiresMs: 6000 },
      medium: { quorum: 2, expiresMs: 6000 },
      routine: { quorum: 2, expiresMs: 6000, offersStanding: true },
    },
  },
  demoted: { ...USUAL, people: { ...USUAL.people, ann: ['auditor'] } },
  narrowed: { ...USUAL, agents: { ...USUAL.agents, bot: { ...USUAL.agents.bot, items: ['b', 'probe'] } } },
  reworded: { ...USUAL, wording: 'Ask the shop to put it back.' },
  redefined: edited({ edition: 2 }),
  defaulted: edited({ defaultSpeed: 'fast' }),
  tightened: edited({ itemPattern: '^(b|probe)$' }),
  rebound: edited({ bind: ['value', 'version'] }),
  removed: { ...USUAL, actions: ['plain', 'look'] },
};

/** Whether an action does under one set of rules what it does under another. */
export function isSameAction(action, ...both) {
  const [left, right] = both.map(({ substance }) =>
    JSON.stringify({ ...substance, bind: WRITES[action].isBlind ?? substance.bind }),
  );
  return left === right && both.every(({ actions }) => actions.includes(action));
}

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value, name)]));

const text = { type: 'string' };

// The tag is unique to what a client asked for, and tells the checkers whose request the target received.
// The id travels in the query, where no spelling of it is refused for being an odd URL.
const lookAt = (type) => ({ get: `/${type}/{{ args.tag }}`, query: { id: '{{ args.item }}' } });

const commonTo = (name, { wording, substance: { itemPattern, defaultSpeed } }) => ({
  description: wording,
  connection: 'shop',
  args: {
    type: 'object',
    required: ['item', 'size', 'tag', 'value'],
    properties: {
      item: { ...text, pattern: itemPattern, description: wording },
      size: text,
      tag: text,
      value: text,
      speed: defaultSpeed && { ...text, default: defaultSpeed },
    },
  },
  target: `${typeOf(name)}/{{ args.item }}`,
});

function applyOf(name, { edition, defaultSpeed }) {
  const { method = 'post', isConditional, retentionMs, hasFailedWhen } = WRITES[name];
  return {
    [method]: `/${name}/{{ args.tag }}`,
    query: {
      id: '{{ args.item }}',
      size: '{{ args.size }}',
      edition,
      speed: defaultSpeed && '{{ args.speed }}',
    },
    body: method === 'delete' ? undefined : { value: '{{ args.value }}' },
    if_match: isConditional && 'item',
    idempotent: retentionMs && true,
    key_retention: retentionMs && `${retentionMs / 1000}s`,
    failed_when: hasFailedWhen && 'has(result.declined)',
  };
}

/** With no request to carry the edition, a `let` does. */
const performedByAgent = ({ edition }) => ({
  performed_by: 'agent',
  lease: `${LEASE_MS / 1000}s`,
  let: { edition },
});

const UNDO_ARGS = {
  item: '{{ args.item }}',
  size: '{{ args.size }}',
  tag: 'undo-{{ args.tag }}',
  value: '{{ observed.item.value }}',
};

function writeAction(name, rules) {
  const { method, reconciles, settles, derivesKey, verifies, undoneBy, isBlind, byAgent } = WRITES[name];
  const { wording, substance } = rules;
  const isRemoval = method === 'delete';
  return {
    ...commonTo(name, rules),
    effect: undoneBy ? 'reversible' : 'irreversible',
    key: derivesKey && '{{ args.item }}',
    observe: isBlind ? {} : { item: { ...lookAt(typeOf(name)), bind: substance.bind } },
    checks: isRemoval ? [{ require: 'observed.item != null', else: 'not_found' }] : [],
    summary: `Change {{ args.item }}. ${wording}`,
    ...(byAgent ? performedByAgent(substance) : { apply: applyOf(name, substance) }),
    reconcile: reconciles && { get: '/effects/{{ key }}' },
    settles_within: settles && `${SETTLES_WITHIN_MS / 1000}s`,
    verify:
      verifies && (isRemoval ? 'after.item == null' : 'after.item != null && after.item.value == args.value'),
    undo: undoneBy && { action: undoneBy, args: UNDO_ARGS, when: 'observed.item != null' },
    recovery: { owner: 'opal', instructions: wording },
  };
}

const actionOf = (name, rules) =>
  name in WRITES
    ? writeAction(name, rules)
    : { ...commonTo(name, rules), effect: 'read', apply: lookAt('item') };

const policyRule = ({ quorum, expiresMs, offersStanding }, size) => ({
  name: size,
  when: `args.size == '${size}'`,
  expires: `${expiresMs / 1000}s`,
  ...(quorum === 0 ? { then: 'allow' } : { then: 'ask', role: 'approver', quorum }),
  standing: offersStanding && { max: '8s', uses: 3 },
});

function limitsOn(name) {
  const { max, isCappedPerItem, budget } = WRITES[name] ?? {};
  const asking = { then: 'ask', role: BUDGET_ROLE, expires: `${BUDGET_EXPIRES_MS / 1000}s` };
  if (budget) return [{ name, actions: [name], max: budget, window: '24h', ...asking }];
  return max
    ? [{ name, actions: [name], max, per: isCappedPerItem && '{{ args.item }}', window: '24h' }]
    : [];
}

export const documentFor = (rules) => ({
  version: 1,
  agents: mapValues(rules.agents, ({ items, actions, ...rest }) => ({
    ...rest,
    actions: actions.filter((name) => rules.actions.includes(name)),
    targets: targetsOf(items),
  })),
  people: mapValues(rules.people, (roles) => ({ roles })),
  connections: {
    shop: {
      type: 'http',
      environment: 'production',
      url: 'http://127.0.0.1:4000',
      timeout: `${TIMEOUT_MS / 1000}s`,
      read: { headers: { authorization: '${READ_TOKEN}' } },
      write: { headers: { authorization: '${WRITE_TOKEN}' } },
    },
  },
  actions: Object.fromEntries(rules.actions.map((name) => [name, actionOf(name, rules)])),
  policy: [
    ...Object.values(mapValues(rules.policy, policyRule)),
    { name: 'others', when: `!(args.size in ${JSON.stringify(Object.keys(rules.policy))})`, then: 'deny' },
    { name: 'locked', when: `args.item == '${LOCKED}'`, then: 'deny' },
  ],
  limits: rules.actions.flatMap(limitsOn),
  breakers: [{ trigger: 'version_mismatch', threshold: 3, window: '1m' }],
  gateway: { wait: '2s' },
});
