version: 1

agents:
  bot: { actions: [refund, refund_once, set_note], targets: ["order/*"] }

people:
  reviewer: { roles: [approver] }
  oncall: { roles: [operator, auditor] }

connections:
  shop:
    type: http
    url: "${TARGET_URL}"
    timeout: 30s
    headers: { x-region: "${REGION}" }
    read: { headers: { authorization: "Bearer ${READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${WRITE_TOKEN}" } }

actions:
  refund: &refund
    description: Pay money back.
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [id, cents]
      properties: { id: { type: string }, cents: { type: integer }, reason: { type: string, default: none } }
    target: "order/{{ args.id }}"
    observe:
      order: { get: "/orders/{{ args.id }}", bind: [refunded_cents] }
    apply: { post: "/orders/{{ args.id }}/refunds", body: { amount_cents: "{{ args.cents }}" }, if_match: order }
    reference: "{{ result.id }}"
    reconcile: { get: "/refunds/{{ key }}" }
    recovery: { owner: oncall, instructions: Bill the customer again. }

  refund_once: { <<: *refund, key: "{{ args.id }}" }

  set_note:
    effect: reversible
    connection: shop
    args: { type: object, required: [id, note], properties: { id: { type: string }, note: { type: string } } }
    target: "order/{{ args.id }}"
    observe:
      order: { get: "/orders/{{ args.id }}", bind: [note] }
    apply: { put: "/orders/{{ args.id }}/note", body: { note: "{{ args.note }}" } }
    undo: { action: set_note, args: { id: "{{ args.id }}", note: "{{ observed.order.note }}" } }

# The long periods keep this work open, whenever the test runs.
policy:
  - { name: all, then: allow }
  - { name: asked, when: "target == 'order/waiting'", then: ask, expires: 36500d }

limits:
  - { name: refunds, actions: [refund], per: "{{ agent.name }}", sum: "{{ args.cents }}", max: 1000, window: 36500d }

gateway: { join_window: 36500d }
