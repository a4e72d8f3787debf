version: 1

agents:
  starter: { actions: [get_order, set_note], targets: ["order/*"], handoff: required }
  bot: { actions: [get_order, set_note], targets: ["order/*"] }
  stranger: { actions: [get_order, set_note], targets: ["order/of-the-stranger"] }

people:
  reviewer: { roles: [approver] }
  oncall: { roles: [operator, auditor] }

connections:
  shop:
    type: http
    environment: production
    url: "${OUTSIDE_URL}"
    timeout: 30s
    read: { headers: { authorization: "Bearer ${READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${WRITE_TOKEN}" } }

actions:
  get_order:
    effect: read
    connection: shop
    args: { type: object, required: [order_id], properties: { order_id: { type: string } } }
    target: "order/{{ args.order_id }}"
    apply: { get: "/orders/{{ args.order_id }}" }

  set_note:
    effect: reversible
    connection: shop
    args:
      type: object
      required: [order_id, note]
      properties: { order_id: { type: string }, note: { type: string } }
    target: "order/{{ args.order_id }}"
    observe:
      order: { get: "/orders/{{ args.order_id }}" }
    checks:
      - { require: "!args.order_id.endsWith('checked')", else: blocked, message: "Not {{ args.note }}." }
    summary: "Replace {{ observed.order.note }} with {{ args.note }}"
    diff: { before: "{{ observed.order.note }}", after: "{{ args.note }}" }
    apply: { put: "/orders/{{ args.order_id }}/note", body: { note: "{{ args.note }}" }, if_match: order }
    reference: "{{ result.result }}"
    undo: { action: set_note, args: { order_id: "{{ args.order_id }}", note: "{{ observed.order.note }}" } }

policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: throws, when: "target.endsWith('throwing') && int(observed.order.note) > 0", then: deny }

limits:
  - { name: notes, actions: [set_note], per: "{{ args.note }}", max: 100, window: 1h }

breakers:
  - { trigger: authorization_error, threshold: 1, scope: agent, shadow: true }

notifications:
  pager: { type: webhook, url: "${HOOK_URL}", secret: "${HOOK_SECRET}", roles: [approver, operator] }
  trusted: { type: webhook, url: "${PRIVATE_HOOK_URL}", secret: "${HOOK_SECRET}", roles: [approver], include_private: true }
