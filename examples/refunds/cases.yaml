# countersign check --config examples/refunds/countersign.yaml --cases examples/refunds/cases.yaml
cases:
  - name: a look-up needs nobody
    action: get_order
    args: { order_id: "1042" }
    expect: allow

  - name: a small refund asks one person in finance
    action: refund_order
    args: { order_id: "1043", amount_cents: 1500 }
    observed: &shipped
      order: { state: shipped, total_cents: 9000, refunded_cents: 0, version: 1 }
    expect: ask
    role: finance
    quorum: 1

  - name: a large refund asks two
    action: refund_order
    args: { order_id: "1043", amount_cents: 4001 }
    observed: *shipped
    expect: ask
    quorum: 2

  - name: nothing passes the ceiling
    action: refund_order
    args: { order_id: "1043", amount_cents: 5001 }
    observed: *shipped
    expect: deny
    code: amount_blocked

  - name: an order that is not there
    action: refund_order
    args: { order_id: "9", amount_cents: 100 }
    expect: deny
    code: not_found
