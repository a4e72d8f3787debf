version: 1

agents:
  bot: { actions: [get_order, refund, set_note, try_note, close_by_hand], targets: ["order/*"] }
  desk: { actions: [get_order], targets: ["order/*"], handoff: required }
  careless: { actions: [], targets: ["order/*"] }

people:
  reviewer: { roles: [approver] }
  leaver: { roles: [approver] }
  oncall: { roles: [operator, auditor] }

connections:
  shop:
    type: http
    environment: production
    url: "${TARGET_URL}"
    timeout: 30s
    read: { headers: { authorization: "Bearer ${READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${WRITE_TOKEN}" } }

actions:
  get_order:
    effect: read
    connection: shop
    args: { type: object, required: [id], properties: { id: { type: string } } }
    target: "order/{{ args.id }}"
    apply: { get: "/orders/{{ args.id }}" }

  refund:
    effect: irreversible
    connection: shop
    args: { type: object, required: [id, cents], properties: { id: { type: string }, cents: { type: integer } } }
    target: "order/{{ args.id }}"
    observe:
      order: { get: "/orders/{{ args.id }}", bind: [refunded_cents] }
    apply: { post: "/orders/{{ args.id }}/refunds", body: { amount_cents: "{{ args.cents }}" }, if_match: order, idempotent: true }
    reference: "{{ result.id }}"
    recovery: { owner: oncall, instructions: Bill the customer again. }

  set_note: &note
    effect: reversible
    connection: shop
    args: { type: object, required: [id, note], properties: { id: { type: string }, note: { type: string } } }
    target: "order/{{ args.id }}"
    observe:
      order: { get: "/orders/{{ args.id }}", bind: [note] }
    apply: { put: "/orders/{{ args.id }}/note", body: { note: "{{ args.note }}" } }
    undo: { action: set_note, args: { id: "{{ args.id }}", note: "{{ observed.order.note }}" } }

  try_note: { <<: *note, preview: true }

  # A digest covers the addresses that an action calls. This one calls none, so it outlives the target's port.
  close_by_hand:
    effect: irreversible
    connection: shop
    manual: true
    args: { type: object, required: [id, note], properties: { id: { type: string }, note: { type: string } } }
    target: "order/{{ args.id }}"
    summary: "Close {{ args.id }}: {{ args.note }}"
    recovery: { owner: oncall, instructions: Open it again. }

policy:
  - { name: automatic, when: "action.effect != 'irreversible'", then: allow }
  # A frozen proposal must still be waiting, whenever the test runs.
  - { name: irreversible, when: "action.effect == 'irreversible'", then: ask, expires: 36500d }
  - { name: hurried, when: "target == 'order/expired'", then: ask, expires: 1s }

limits:
  - { name: refunds, actions: [refund], sum: "{{ args.cents }}", max: 1000, window: 36500d }

breakers:
  - { trigger: authorization_error, threshold: 2 }
  - { trigger: version_mismatch, threshold: 1, shadow: true }

retention: { read_results: forever }

gateway: { wait: 5s }

notifications:
  pager: { type: slack, url: "${TARGET_URL}/hooks/pager", people: [oncall], events: [incident.opened] }
  gone: { type: slack, url: "${TARGET_URL}/hooks/gone", people: [oncall], events: [incident.opened] }
