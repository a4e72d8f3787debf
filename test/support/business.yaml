version: 1

agents:
  support-bot:
    actions: [get_order, refund_order, set_note, get_ticket, categorise]
    targets: ["order/**", "ticket/*"]
  second-bot: { actions: [refund_order, set_note], targets: ["order/**"], owner: lead }
  drafting-bot: { actions: [get_order], targets: ["order/**"] }
  desk-bot: { actions: [get_order, refund_order], targets: ["order/**"], handoff: required }
  deploy-bot: { actions: [roll_back, roll_back_staging], targets: ["service/*"], handoff: required }

people:
  reviewer: { roles: [approver, finance] }
  lead: { roles: [approver, finance, release] }
  oncall: { roles: [operator, auditor] }

roles: [release]

connections:
  shop: &connection
    type: http
    environment: production
    url: "${TARGET_URL}"
    timeout: 30s
    read: { headers: { authorization: "Bearer ${READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${WRITE_TOKEN}" } }
  staging: { <<: *connection, environment: staging }

actions:
  get_order:
    effect: read
    connection: shop
    args: { type: object, required: [order_id], properties: { order_id: { type: string } } }
    target: "order/{{ args.order_id }}"
    apply: { get: "/orders/{{ args.order_id }}" }

  refund_order:
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [order_id, amount_cents]
      properties: { order_id: { type: string }, amount_cents: { type: integer } }
    target: "order/{{ args.order_id }}"
    observe:
      order: { get: "/orders/{{ args.order_id }}", bind: [customer, state, total_cents, refunded_cents, version] }
    let: { left: observed.order.total_cents - observed.order.refunded_cents }
    checks:
      - require: observed.order != null && (!has(context.customer) || observed.order.customer == context.customer)
        else: not_found
        message: There is no such order.
      - { require: "observed.order.state in ['paid', 'shipped']", else: state_blocked }
      - { require: args.amount_cents > 0 && args.amount_cents <= 5000 && args.amount_cents <= left, else: amount_blocked }
    summary: "Pay {{ args.amount_cents }} cents back on {{ args.order_id }}"
    apply:
      post: "/orders/{{ args.order_id }}/refunds"
      body: { amount_cents: "{{ args.amount_cents }}" }
      if_match: order
      idempotent: true
    reference: "{{ result.id }}"
    reconcile: { get: "/refunds/{{ key }}" }
    recovery: { owner: oncall, instructions: Have finance bill the customer again. }
    claims: [refunded, refund has been issued]

  set_note:
    effect: reversible
    connection: shop
    args:
      type: object
      required: [order_id, note]
      properties: { order_id: { type: string }, note: { type: string } }
    target: "order/{{ args.order_id }}"
    observe:
      order: { get: "/orders/{{ args.order_id }}", bind: [note] }
    diff: { before: "{{ observed.order.note }}", after: "{{ args.note }}" }
    apply: { put: "/orders/{{ args.order_id }}/note", body: { note: "{{ args.note }}" } }
    undo: { action: set_note, args: { order_id: "{{ args.order_id }}", note: "{{ observed.order.note }}" } }

  roll_back: &roll_back
    effect: reversible
    connection: shop
    args:
      type: object
      required: [service, release]
      properties: { service: { type: string }, release: { type: string } }
    target: "service/{{ args.service }}"
    observe:
      service: { get: "/services/{{ args.service }}", bind: [release, deployed_at] }
    checks:
      - { require: args.service == context.service, else: wrong_service }
    apply: { put: "/services/{{ args.service }}", body: { release: "{{ args.release }}" }, if_match: service }
    undo: { action: roll_back, args: { service: "{{ args.service }}", release: "{{ observed.service.release }}" } }
  roll_back_staging: { <<: *roll_back, connection: staging }

  get_ticket:
    effect: read
    connection: shop
    args: { type: object, required: [ticket], properties: { ticket: { type: string } } }
    target: "ticket/{{ args.ticket }}"
    apply: { get: "/tickets/{{ args.ticket }}" }

  categorise:
    effect: reversible
    connection: shop
    args:
      type: object
      required: [ticket, category]
      properties: { ticket: { type: string }, category: { enum: [billing, access, reliability] } }
    target: "ticket/{{ args.ticket }}"
    observe:
      ticket: { get: "/tickets/{{ args.ticket }}" }
    version: "{{ observed.ticket.version }}"
    apply: { patch: "/tickets/{{ args.ticket }}", body: { category: "{{ args.category }}" }, if_match: ticket }
    undo: { action: categorise, args: { ticket: "{{ args.ticket }}", category: "{{ observed.ticket.category }}" } }

policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: refunds, when: "action.name == 'refund_order'", then: ask, role: finance }
  - { name: large-refunds, when: "action.name == 'refund_order' && args.amount_cents > 4000", then: ask, role: finance, quorum: 2 }
  - { name: releases, when: "target.startsWith('service/') && action.environment == 'production'", then: ask, role: release }
