# Everything that is not set here is at its default: flushes, signatures, breakers, checkpoints and log lines.
version: 1

agents:
  payer: { actions: [pay, get_order], targets: ["order/*"] }

people:
  reviewer: { roles: [approver] }

connections:
  ledger:
    type: http
    environment: production
    url: ${LEDGER_URL}
    read:  { headers: { authorization: "Bearer ${LEDGER_READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${LEDGER_WRITE_TOKEN}" } }

actions:
  pay:
    description: Pay for an order.
    effect: irreversible
    connection: ledger
    args:
      type: object
      required: [orderId, amount]
      properties: { orderId: { type: string }, amount: { type: integer } }
    target: "order/{{ args.orderId }}"
    observe:
      order: { get: "/orders/{{ args.orderId }}", bind: [state, payments] }
    checks:
      - { require: "observed.order.state == 'open'", else: state_blocked }
    summary: "Pay {{ args.amount }} for {{ args.orderId }}"
    apply:
      post: /pay
      body: { orderId: "{{ args.orderId }}", amount: "{{ args.amount }}" }
    recovery: { owner: reviewer, instructions: Ask for the money back. }

  get_order:
    description: Look up an order.
    effect: read
    connection: ledger
    args: { type: object, required: [orderId], properties: { orderId: { type: string } } }
    target: "order/{{ args.orderId }}"
    apply: { get: "/orders/{{ args.orderId }}" }

policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: payments, when: "action.name == 'pay'", then: ask, role: approver, expires: 24h }
