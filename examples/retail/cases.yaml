# countersign check --config examples/retail/countersign.yaml --cases examples/retail/cases.yaml
cases:
  - &look
    name: a look-up needs nobody
    onBehalfOf: customer_a
    context: { customer: customer_a }
    action: get_user_details
    args: { user_id: customer_a }
    expect: allow

  - { <<: *look, name: another customer's profile, args: { user_id: customer_b }, expect: deny, code: other_customer }

  - &cancel
    <<: *look
    name: a cancellation asks the customer
    action: cancel_pending_order
    args: { order_id: "#W1", reason: no longer needed }
    observed:
      order: &pending
        user_id: customer_a
        status: pending
        items: [{ name: Rain Jacket, item_id: "101", product_id: "100", price: 89.9 }]
        payment_history: [{ transaction_type: payment, amount: 89.9, payment_method_id: credit_card_a }]
    expect: ask

  - <<: *cancel
    name: a refund of 1,000 dollars asks nobody else
    observed: { order: { <<: *pending, items: [{ price: 1000 }] } }
    rules: [customer-confirms]

  - <<: *cancel
    name: a refund over 1,000 dollars asks finance too
    observed: { order: { <<: *pending, items: [{ price: 1000.01 }] } }
    rules: [customer-confirms, large-refunds]
    role: finance

  - { <<: *cancel, name: an order that is absent, observed: {}, expect: deny, code: order_not_found }
  - { <<: *cancel, name: another customer's order, context: { customer: customer_b }, expect: deny, code: order_not_found }

  - <<: *cancel
    name: only two reasons are taken
    args: { order_id: "#W1", reason: found it cheaper }
    expect: deny
    code: invalid_arguments

  - <<: *cancel
    name: changing the items locks the order
    observed: { order: { <<: *pending, status: pending (item modified) } }
    expect: deny
    code: not_pending

  - <<: *look
    name: a payment moves only to another method
    action: modify_pending_order_payment
    args: { order_id: "#W1", payment_method_id: credit_card_a }
    observed: { order: *pending, method: { source: credit_card } }
    expect: deny
    code: same_payment_method

  - &swap
    name: a gift card may be spent to the last cent
    onBehalfOf: customer_a
    context: { customer: customer_a }
    action: modify_pending_order_items
    args: &swap-args { order_id: "#W1", item_ids: ["101"], new_item_ids: ["102"], payment_method_id: gift_card_a }
    observed: &seen
      order: *pending
      method: { source: gift_card, balance: 4.6 }
      new_items: [&larger { name: Rain Jacket, item_id: "102", product_id: "100", available: true, price: 94.5 }]
    expect: ask

  - &refused
    <<: *swap
    name: a gift card that is one cent short
    observed: { <<: *seen, method: { source: gift_card, balance: 4.59 } }
    expect: deny
    code: gift_card_too_low

  - { <<: *refused, name: a method that the customer lacks, observed: { <<: *seen, method: null }, code: payment_method_not_found }
  - { <<: *refused, name: one item named twice, args: { <<: *swap-args, item_ids: ["101", "101"] }, code: item_not_in_order }
  - { <<: *refused, name: an item removed, args: { <<: *swap-args, new_item_ids: [] }, code: items_not_paired }
  - { <<: *refused, name: an item swapped for itself, args: { <<: *swap-args, new_item_ids: ["101"] }, code: same_item }
  - { <<: *refused, name: an item that does not exist, observed: { <<: *seen, new_items: [null] }, code: other_product }
  - { <<: *refused, name: an exchange before delivery, action: exchange_delivered_order_items, code: not_delivered }

  - <<: *refused
    name: a jacket swapped for a bicycle
    observed: { <<: *seen, new_items: [{ <<: *larger, product_id: "200" }] }
    code: other_product

  - <<: *refused
    name: a variant that is out of stock
    observed: { <<: *seen, new_items: [{ <<: *larger, available: false }] }
    code: out_of_stock

  - &return
    <<: *look
    name: a refund may go to a gift card
    action: return_delivered_order_items
    args: { order_id: "#W1", item_ids: ["101"], payment_method_id: gift_card_a }
    observed: { order: &delivered { <<: *pending, status: delivered }, method: { source: gift_card } }
    expect: ask

  - <<: *return
    name: a refund to any other method
    args: { order_id: "#W1", item_ids: ["101"], payment_method_id: paypal_a }
    observed: { order: *delivered, method: { source: paypal } }
    expect: deny
    code: refund_method_blocked
