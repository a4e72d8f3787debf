version: 1

agents:
  payer: { actions: [pay], targets: ["order/*"] }

people:
  oncall: { roles: [approver, operator] }

connections:
  ledger: { type: http, environment: production, url: "${LEDGER_URL}" }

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
    apply:
      post: /pay
      body: { orderId: "{{ args.orderId }}", amount: "{{ args.amount }}" }
    recovery: { owner: oncall, instructions: Ask for the money back. }

policy:
  - { name: small-payments, when: "args.amount == 1", then: allow }

limits:
  - { name: daily-payments, actions: [pay], max: 100000000, window: 24h }

# The highest threshold that there is. The benchmark stays below it.
breakers:
  - { trigger: authorization_error, threshold: 1000, window: 1h, scope: agent }
