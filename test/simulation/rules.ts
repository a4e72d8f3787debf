// The rules of the simulated business as plain tables. Configuration files are written from them, and the
// checkers read them directly, so no checker depends on how production reads a configuration.

export const TIMEOUT_MS = 2000;
export const SETTLES_WITHIN_MS = 3000;
export const BRIEF_RETENTION_MS = 10_000;
export const ENVIRONMENT = { READ_TOKEN: 'simulated-read-token', WRITE_TOKEN: 'simulated-write-token' };

const DAY_MS = 86_400_000;

/** What the target guarantees for each write. An unseen effect, like an email, leaves the observed state alone. */
export const WRITES = {
  plain: {},
  plain_found: { reconciles: true, isUnseen: true },
  plain_settling: { reconciles: true, settles: true },
  keyed: { retentionMs: DAY_MS },
  keyed_unseen: { retentionMs: DAY_MS, isUnseen: true },
  keyed_briefly: { retentionMs: BRIEF_RETENTION_MS, isUnseen: true },
  keyed_settling: { retentionMs: DAY_MS, reconciles: true, settles: true },
  guarded: { isConditional: true },
  guarded_keyed: { isConditional: true, retentionMs: DAY_MS },
  guarded_settling: { isConditional: true, retentionMs: DAY_MS, reconciles: true, settles: true },
  once_per_item: { derivesKey: true, isUnseen: true },
  capped: { max: 1, isUnseen: true },
};

/** These declare a span of time, and so rest on clocks that agree. */
export const restsOnClocks = (action) =>
  WRITES[action].settles === true || WRITES[action].retentionMs === BRIEF_RETENTION_MS;

const ACTIONS = [...Object.keys(WRITES), 'look'];
export const ITEMS = ['a', 'b', 'c', 'probe'];

const USUAL = {
  agents: {
    bot: { actions: ACTIONS, items: ITEMS, owner: 'olga' },
    rival: { actions: ACTIONS, items: ITEMS },
    reader: { actions: ['look'], items: ITEMS },
  },
  people: { ann: ['approver'], ben: ['approver'], olga: ['approver'], opal: ['operator'] },
  /** By a proposal's `size`. A size that is missing here is denied. */
  policy: {
    small: { quorum: 0, expiresMs: 40_000 },
    urgent: { quorum: 0, expiresMs: 2000 },
    medium: { quorum: 1, expiresMs: 6000 },
    large: { quorum: 2, expiresMs: 9000 },
  },
  edition: 1,
};

export const RULES = {
  usual: USUAL,
  strict: {
    ...USUAL,
    policy: { small: { quorum: 1, expiresMs: 6000 }, medium: { quorum: 2, expiresMs: 6000 } },
  },
  demoted: { ...USUAL, people: { ...USUAL.people, ann: ['auditor'] } },
  narrowed: { ...USUAL, agents: { ...USUAL.agents, bot: { ...USUAL.agents.bot, items: ['b', 'probe'] } } },
  redefined: { ...USUAL, edition: 2 },
};

const mapValues = (object, map) =>
  Object.fromEntries(Object.entries(object).map(([name, value]) => [name, map(value, name)]));

const text = { type: 'string' };
// The tag is unique to what a client asked for, and tells the checkers whose request the target received.
const readItem = { get: '/items/{{ args.item }}/{{ args.tag }}' };
const common = {
  connection: 'shop',
  args: {
    type: 'object',
    required: ['item', 'size', 'tag'],
    properties: { item: text, size: text, tag: text },
  },
  target: 'item/{{ args.item }}',
};

const writeAction = ({ retentionMs, isConditional, reconciles, settles, derivesKey }, name, edition) => ({
  ...common,
  effect: 'irreversible',
  key: derivesKey && '{{ args.item }}',
  observe: { item: { ...readItem, bind: ['value'] } },
  apply: {
    post: `/${name}/{{ args.item }}/{{ args.tag }}`,
    body: { size: '{{ args.size }}', edition },
    if_match: isConditional && 'item',
    idempotent: retentionMs && true,
    key_retention: retentionMs && `${retentionMs / 1000}s`,
  },
  reconcile: reconciles && { get: '/effects/{{ key }}' },
  settles_within: settles && `${SETTLES_WITHIN_MS / 1000}s`,
  recovery: { owner: 'opal', instructions: 'Put it back by hand.' },
});

const policyRule = ({ quorum, expiresMs }, size) => ({
  name: size,
  when: `args.size == '${size}'`,
  expires: `${expiresMs / 1000}s`,
  ...(quorum === 0 ? { then: 'allow' } : { then: 'ask', role: 'approver', quorum }),
});

export const documentFor = ({ agents, people, policy, edition }) => ({
  version: 1,
  agents: mapValues(agents, ({ items, ...rest }) => ({
    ...rest,
    targets: items.map((item) => `item/${item}`),
  })),
  people: mapValues(people, (roles) => ({ roles })),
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
  actions: {
    ...mapValues(WRITES, (write, name) => writeAction(write, name, edition)),
    look: { ...common, effect: 'read', apply: readItem },
  },
  policy: [
    ...Object.values(mapValues(policy, policyRule)),
    { name: 'others', when: `!(args.size in ${JSON.stringify(Object.keys(policy))})`, then: 'deny' },
  ],
  limits: [{ name: 'cap', actions: ['capped'], max: WRITES.capped.max, window: '24h' }],
  breakers: [{ trigger: 'version_mismatch', threshold: 3, window: '1m' }],
});
