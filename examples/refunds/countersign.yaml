# A support agent that may refund orders in the shop of shop.js. `countersign demo` runs the two together.
version: 1

agents:
  support-bot:
    actions: [get_order, refund_order, set_note]
    targets: ["order/*"]

people:
  reviewer: { roles: [approver, finance] }
  lead:     { roles: [approver, finance] }
  oncall:   { roles: [operator, auditor] }

connections:
  shop:
    type: http
    environment: production
    url: "${SHOP_URL}"
    read:  { headers: { authorization: "Bearer ${SHOP_READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${SHOP_WRITE_TOKEN}" } }

actions:
  get_order:
    description: Fetch an order by its id.
    effect: read
    connection: shop
    args: { type: object, required: [order_id], properties: { order_id: { type: string } } }
    target: "order/{{ args.order_id }}"
    apply: { get: "/orders/{{ args.order_id }}" }

  refund_order:
    description: Pay back up to 50 dollars of an order.
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [order_id, amount_cents]
      properties: { order_id: { type: string }, amount_cents: { type: integer } }
    target: "order/{{ args.order_id }}"
    observe:
      order: { get: "/orders/{{ args.order_id }}", bind: [state, total_cents, refunded_cents, version] }
    let:
      ceiling: 5000
      refundable: observed.order.total_cents - observed.order.refunded_cents
    version: "{{ observed.order.version }}"
    checks:
      - { require: observed.order != null, else: not_found, message: "There is no order {{ args.order_id }}." }
      - require: observed.order.state in ['paid', 'shipped']
        else: state_blocked
        message: "An order that is {{ observed.order.state }} cannot be refunded."
      - require: args.amount_cents > 0 && args.amount_cents <= ceiling && args.amount_cents <= refundable
        else: amount_blocked
        message: "A refund must be 1 to {{ ceiling }} cents, and this order has {{ refundable }} left."
    summary: "Refund ${{ format(args.amount_cents / 100, 2) }} on order {{ args.order_id }}"
    diff:
      before: { refunded_cents: "{{ observed.order.refunded_cents }}" }
      after:  { refunded_cents: "{{ observed.order.refunded_cents + args.amount_cents }}" }
    apply:
      post: "/orders/{{ args.order_id }}/refunds"
      body: { amount_cents: "{{ args.amount_cents }}" }
      if_match: order
      idempotent: true
    reference: "{{ result.id }}"
    reconcile: { get: "/refunds/{{ key }}" }
    verify: after.order.refunded_cents == observed.order.refunded_cents + args.amount_cents
    recovery: { owner: oncall, instructions: A refund cannot be called back. Have finance bill the customer again. }
    claims: [refunded, refund has been issued, refund was issued]

  set_note:
    description: Overwrite the note on an order.
    effect: reversible
    connection: shop
    args:
      type: object
      required: [order_id, note]
      properties: { order_id: { type: string }, note: { type: string } }
    target: "order/{{ args.order_id }}"
    observe:
      order: { get: "/orders/{{ args.order_id }}", bind: [note] }
    checks:
      - { require: observed.order != null, else: not_found, message: "There is no order {{ args.order_id }}." }
    summary: "Change the note on order {{ args.order_id }}"
    diff: { before: "{{ observed.order.note }}", after: "{{ args.note }}" }
    apply: { put: "/orders/{{ args.order_id }}/note", body: { note: "{{ args.note }}" } }
    undo: { action: set_note, args: { order_id: "{{ args.order_id }}", note: "{{ observed.order.note }}" } }

policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: refunds, when: "action.name == 'refund_order'", then: ask, role: finance, expires: 1h }
  - { name: large-refunds, when: "action.name == 'refund_order' && args.amount_cents > 4000",
      then: ask, role: finance, quorum: 2 }
  - { name: notes, when: "action.name == 'set_note'", then: ask, expires: 1h }

limits:
  - { name: daily-refunds, actions: [refund_order], per: "{{ agent.name }}",
      sum: "{{ args.amount_cents }}", max: 20000, window: 24h }
