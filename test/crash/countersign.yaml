version: 1

agents:
  bot: { actions: [keyed, keyed_findable, plain, plain_findable], targets: ["account/*"] }

people:
  reviewer: { roles: [approver] }
  oncall: { roles: [operator] }

connections:
  bank:
    type: http
    environment: production
    url: "${BANK_URL}"
    timeout: 2s
    write: { headers: { x-sender: "${SENDER}" } }

actions:
  keyed: &payment
    effect: irreversible
    connection: bank
    args:
      type: object
      required: [account, job, ask]
      properties: { account: { type: string }, job: { type: integer }, ask: { type: boolean } }
    target: "account/{{ args.account }}"
    observe:
      account: { get: "/accounts/{{ args.account }}", bind: [version] }
    apply: { post: "/keyed/{{ args.account }}", body: &body { job: "{{ args.job }}" }, if_match: account, idempotent: true }
    recovery: { owner: oncall, instructions: Ask the bank. }

  # These bind nothing that a payment changes, so no drift would hold back a wrong resend.
  plain: &unconditional
    <<: *payment
    observe:
      account: { get: "/accounts/{{ args.account }}", bind: [state] }
    apply: { post: "/plain/{{ args.account }}", body: *body }

  plain_findable:
    <<: *unconditional
    reconcile: &reconcile { get: "/payments/{{ args.job }}" }
    settles_within: 1s

  keyed_findable:
    <<: *unconditional
    apply: { post: "/keyed/{{ args.account }}", body: *body, idempotent: true }
    reconcile: *reconcile

policy:
  - { name: automatic, when: "!args.ask", then: allow }

breakers: []
