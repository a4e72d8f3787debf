# The benchmark's gated action, for a quiet agent and for a busy one. Every limit is at its default.
version: 1

agents:
  payer: { actions: [pay], targets: ["order/*"] }
  busy: { actions: [pay, report], targets: ["order/*", "report/*"] }

people:
  reviewer: { roles: [approver] }

connections:
  ledger:
    type: http
    environment: production
    url: ${LEDGER_URL}
    read:  { headers: { authorization: "Bearer ${LEDGER_READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${LEDGER_WRITE_TOKEN}" } }
  reports: { type: http, url: "${LEDGER_URL}", timeout: 5m }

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

  report:
    description: File a report, with a target that does not answer.
    effect: irreversible
    connection: reports
    args: { type: object, required: [id], properties: { id: { type: string } } }
    target: "report/{{ args.id }}"
    apply: { post: /report, body: { id: "{{ args.id }}" } }
    recovery: { owner: reviewer, instructions: Delete it. }

policy:
  - { name: payments, when: "action.name == 'pay'", then: ask, role: approver, expires: 24h }
  - { name: reports, when: "action.name == 'report'", then: allow }
