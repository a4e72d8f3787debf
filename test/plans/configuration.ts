const text = { type: 'string' };
const write = (properties, rest) => ({
  effect: 'irreversible',
  connection: 'shop',
  args: { type: 'object', required: Object.keys(properties), properties },
  recovery: { instructions: 'Tell the customer.' },
  ...rest,
});

export function editForPlans(document) {
  const added = {
    open_ticket: write(
      { queue: text },
      {
        target: 'ticket/new',
        apply: { post: '/queues/{{ args.queue }}' },
        result: { id: '{{ result.id }}' },
      },
    ),
    comment: write(
      { ticket: { ...text, pattern: '^[\\w#-]+$' }, text },
      {
        target: 'ticket/{{ args.ticket }}',
        observe: { ticket: { get: '/tickets/{{ args.ticket }}' } },
        checks: [{ require: 'observed.ticket != null', else: 'no_ticket' }],
        summary: 'Comment on {{ args.ticket }}',
        apply: {
          patch: '/tickets/{{ args.ticket }}',
          body: { comment: '{{ args.text }}' },
          if_match: 'ticket',
        },
      },
    ),
    // It quotes the version in its request, and happens once for each order and carrier.
    ship: write(
      { order_id: text, carrier: text },
      {
        target: 'order/{{ args.order_id }}',
        key: '{{ args.order_id }}/{{ args.carrier }}',
        observe: { order: { get: '/orders/{{ args.order_id }}', bind: ['version'] } },
        version: '{{ observed.order.version }}',
        apply: {
          patch: '/orders/{{ args.order_id }}',
          body: { carrier: '{{ args.carrier }}', version: '{{ observed.order.version }}' },
        },
      },
    ),
    flag: write(
      { order_id: text },
      {
        target: 'order/{{ args.order_id }}',
        observe: { order: { get: '/orders/{{ args.order_id }}' } },
        apply: {
          patch: '/orders/{{ args.order_id }}',
          query: { notify: 'no' },
          body: { flagged: true },
          if_match: 'order',
        },
      },
    ),
    close_order: write(
      { order_id: text },
      {
        target: 'order/{{ args.order_id }}',
        checks: [{ require: "earlier.exists(e, e.action == 'refund_order')", else: 'refund_first' }],
        apply: { patch: '/orders/{{ args.order_id }}', body: { closed: true } },
      },
    ),
    by_hand: { ...write({}, { target: 'order/any' }), manual: true },
  };
  Object.assign(document.actions, added);
  document.agents['support-bot'].actions.push(...Object.keys(added));
  document.agents['desk-bot'].actions.push('close_order', 'set_note');
  document.policy.push(
    { name: 'routine', when: "action.name == 'set_note' && args.note.startsWith('auto')", then: 'allow' },
    { name: 'rude', when: "action.name == 'set_note' && args.note == 'rude'", then: 'deny' },
    { name: 'customers', when: "agent.name == 'desk-bot'", then: 'ask', by: 'requester' },
  );
  document.limits = [
    {
      name: 'per-order',
      actions: ['refund_order'],
      per: '{{ target }}',
      sum: '{{ args.amount_cents }}',
      max: 6000,
      window: '1h',
    },
  ];
}
