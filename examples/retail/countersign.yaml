# A support agent in front of the shop of shop.js. The shop enforces nothing: every rule is in this file.
# `node examples/retail/replay.js` runs the two together. See docs/guides/retail-example.md.
version: 1

agents:
  support-bot:
    # The code that signs a customer in holds this agent's token, and gives the model a handoff with
    # `context: { customer: ID }`. The model cannot change whose conversation it is in.
    handoff: required
    actions:
      - find_user_id_by_email
      - find_user_id_by_name_zip
      - get_user_details
      - get_order_details
      - get_product_details
      - list_all_product_types
      - calculate
      - transfer_to_human_agents
      - cancel_pending_order
      - modify_pending_order_address
      - modify_pending_order_payment
      - modify_pending_order_items
      - exchange_delivered_order_items
      - return_delivered_order_items
      - modify_user_address
    targets: ["order/*", "customer/*", "product/*", directory, catalogue, calculator, support-desk]

people:
  reviewer: { roles: [approver, finance] }
  oncall:   { roles: [operator, auditor] }

connections:
  shop:
    type: http
    environment: production
    url: "${SHOP_URL}"
    read:  { headers: { authorization: "Bearer ${SHOP_READ_TOKEN}" } }
    write: { headers: { authorization: "Bearer ${SHOP_WRITE_TOKEN}" } }

policy:
  - { name: reads, when: "action.effect == 'read'", then: allow }
  - { name: customer-confirms, when: "action.effect != 'read' && !action.isUndo", then: ask, by: requester, expires: 1h }
  # An operator's undo comes after the conversation, when the customer is no longer there to ask.
  - { name: undos, when: action.isUndo, then: ask, role: approver, expires: 1h }
  - name: large-refunds
    when: >-
      action.name in ['cancel_pending_order', 'return_delivered_order_items', 'modify_pending_order_items',
                      'exchange_delivered_order_items'] && refund > 1000
    then: ask
    role: finance

actions:
  # ---- Reads ----
  # `absent_when` makes another customer's record look like one that is not there. So no denial tells the
  # two apart, and nothing of that record is shown or recorded.

  find_user_id_by_email:
    description: Find the customer's id from their email address.
    effect: read
    connection: shop
    args: { type: object, required: [email], properties: { email: &text { type: string, maxLength: 200 } } }
    target: directory
    observe:
      match:
        <<: &by-email { get: /directory, query: { email: "{{ args.email }}" } }
        absent_when: &foreign result.user_id != context.customer
    checks:
      - &identified
        require: observed.match != null
        else: not_identified
        message: Those details do not match the customer in this conversation. Ask them to check.
    apply: *by-email

  find_user_id_by_name_zip:
    description: Find the customer's id from their name and zip code.
    effect: read
    connection: shop
    args:
      type: object
      required: [first_name, last_name, zip]
      properties: { first_name: *text, last_name: *text, zip: *text }
    target: directory
    observe:
      match:
        <<: &by-name
          get: /directory
          query: { first_name: "{{ args.first_name }}", last_name: "{{ args.last_name }}", zip: "{{ args.zip }}" }
        absent_when: *foreign
    checks: [*identified]
    apply: *by-name

  get_user_details:
    description: Fetch the customer's profile, payment methods and order ids.
    effect: read
    connection: shop
    args:
      type: object
      required: [user_id]
      properties: { user_id: &id { type: string, minLength: 1, maxLength: 100 } }
    target: "customer/{{ args.user_id }}"
    checks:
      - &own-profile
        require: args.user_id == context.customer
        else: other_customer
        message: You can only help the customer in this conversation.
    apply: { get: "/users/{{ args.user_id }}" }

  get_order_details:
    description: Fetch one of the customer's orders. An order id begins with "#W".
    effect: read
    connection: shop
    args: { type: object, required: [order_id], properties: { order_id: *id } }
    target: &order-target "order/{{ args.order_id }}"
    observe:
      order:
        <<: &own-order { get: "/orders/{{ args.order_id }}", absent_when: *foreign }
        bind: [user_id]
    checks:
      - &order-found
        require: observed.order != null
        else: order_not_found
        message: "This customer has no order {{ args.order_id }}. Their profile lists the orders they have."
    apply: { get: "/orders/{{ args.order_id }}" }

  get_product_details:
    description: Fetch a product with its variants. A product id is not an item id.
    effect: read
    connection: shop
    args: { type: object, required: [product_id], properties: { product_id: *id } }
    target: "product/{{ args.product_id }}"
    apply: { get: "/products/{{ args.product_id }}" }

  list_all_product_types:
    description: List the name and id of every product.
    effect: read
    connection: shop
    target: catalogue
    apply: { get: /products }

  calculate:
    description: Add and subtract amounts of money, as in "19.99 + 5 - 2.50".
    effect: read
    connection: shop
    args:
      type: object
      required: [expression]
      properties:
        expression: { type: string, maxLength: 1000, pattern: '^ *-?\d+(\.\d+)?( *[-+] *\d+(\.\d+)?)* *$' }
    target: calculator
    apply: { get: /sum, query: { of: "{{ args.expression }}" } }

  transfer_to_human_agents:
    description: Learn how the customer reaches a person. Your summary is kept with the proposal.
    effect: read
    connection: shop
    args: { type: object, required: [summary], properties: { summary: { type: string, maxLength: 10000 } } }
    target: support-desk
    apply: { get: /support-desk }

  # ---- Pending orders ----

  cancel_pending_order:
    description: Cancel a pending order, and refund it to the payment method that paid for it.
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [order_id, reason]
      properties: { order_id: *id, reason: { type: string, enum: [no longer needed, ordered by mistake] } }
    # A refund to a gift card changes the customer's record, which a later step of a plan may rely on.
    target: &order-and-customer [*order-target, "customer/{{ context.customer }}"]
    observe:
      order: &order
        <<: *own-order
        bind: [user_id, status, items.item_id, items.product_id, items.name, items.price, payment_history]
    let:
      paid_with: &paid-with >-
        cel.bind(payments, observed.order.payment_history.filter(p, p.transaction_type == 'payment'),
          payments[size(payments) - 1].payment_method_id)
      refund: &total round(sum(observed.order.items.map(i, i.price)), 2)
    checks:
      - *order-found
      - &pending
        require: observed.order.status == 'pending'
        else: not_pending
        message: >-
          The status of this order is "{{ observed.order.status }}". It can be changed or cancelled only
          while that is "pending", which ends once its items have been changed.
    summary: "Cancel order {{ args.order_id }} ({{ args.reason }}) and refund ${{ format(refund, 2) }} to {{ paid_with }}"
    diff: { before: { status: "{{ observed.order.status }}" }, after: { status: cancelled } }
    apply:
      <<: &guarded { if_match: order, idempotent: true }
      post: "/orders/{{ args.order_id }}/cancellation"
      body: { reason: "{{ args.reason }}" }
    reference: &order-reference "{{ result.order_id }}"
    recovery: { owner: oncall, instructions: The refund has gone out. Ask the customer to order again. }

  modify_pending_order_address:
    description: Change where a pending order is sent.
    effect: reversible
    connection: shop
    args:
      type: object
      required: [order_id, address1, address2, city, state, country, zip]
      properties:
        order_id: *id
        <<: &address-fields { address1: *id, address2: *text, city: *id, state: *id, country: *id, zip: *id }
    target: *order-target
    observe:
      order: { <<: *own-order, bind: [user_id, status, address] }
    let:
      old: observed.order.address
    checks: [*order-found, *pending]
    summary: "Send order {{ args.order_id }} to {{ args.address1 }}, {{ args.city }}, {{ args.state }} {{ args.zip }}"
    diff: &address-diff
      before: "{{ old }}"
      after: &new-address
        address1: "{{ args.address1 }}"
        address2: "{{ args.address2 }}"
        city:     "{{ args.city }}"
        country:  "{{ args.country }}"
        state:    "{{ args.state }}"
        zip:      "{{ args.zip }}"
    apply: { <<: *guarded, put: "/orders/{{ args.order_id }}/address", body: *new-address }
    reference: *order-reference
    undo:
      action: modify_pending_order_address
      args:
        order_id: "{{ args.order_id }}"
        <<: &old-address
          address1: "{{ old.address1 }}"
          address2: "{{ old.address2 }}"
          city:     "{{ old.city }}"
          country:  "{{ old.country }}"
          state:    "{{ old.state }}"
          zip:      "{{ old.zip }}"

  modify_pending_order_payment:
    description: Pay for a pending order with another of the customer's payment methods.
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [order_id, payment_method_id]
      properties: { order_id: *id, payment_method_id: *id }
    # The customer is held too, so that two orders cannot spend one gift card at the same moment.
    target: *order-and-customer
    observe:
      order: *order
      method: &method
        when: observed.order != null
        get: "/users/{{ context.customer }}/payment-methods/{{ args.payment_method_id }}"
        bind: [source, balance]
    let:
      paid_with: *paid-with
      charge: *total
    checks:
      - *order-found
      - *pending
      - &method-found
        require: observed.method != null
        else: payment_method_not_found
        message: "This customer has no payment method {{ args.payment_method_id }}."
      - require: args.payment_method_id != paid_with
        else: same_payment_method
        message: The order is already paid with that method.
      - &gift-card-covers
        require: observed.method.source != 'gift_card' || cents(observed.method.balance) >= cents(charge)
        else: gift_card_too_low
        message: "The gift card holds ${{ format(observed.method.balance, 2) }}, and ${{ format(charge, 2) }} is due."
    summary: "Move the ${{ format(charge, 2) }} for order {{ args.order_id }} from {{ paid_with }} to {{ args.payment_method_id }}"
    diff: { before: { paid_with: "{{ paid_with }}" }, after: { paid_with: "{{ args.payment_method_id }}" } }
    apply:
      <<: *guarded
      put: "/orders/{{ args.order_id }}/payment"
      body: { payment_method_id: "{{ args.payment_method_id }}" }
    reference: *order-reference
    recovery:
      owner: oncall
      instructions: "While the order is pending, the customer can move the payment back to {{ paid_with }}."

  modify_pending_order_items:
    description: >-
      Swap items of a pending order for other variants of the same products. Afterwards the order cannot be
      changed or cancelled, so name every item at once and change its address or payment first.
    effect: irreversible
    connection: shop
    args: &swap-args
      type: object
      required: [order_id, item_ids, new_item_ids, payment_method_id]
      properties:
        order_id: *id
        item_ids: &item-ids { type: array, items: *id, minItems: 1, maxItems: 50 }
        new_item_ids: { type: array, items: *id, maxItems: 50, description: One for each of item_ids in turn. }
        payment_method_id: *id
    target: *order-and-customer
    observe: &swap-observations
      order: *order
      method: *method
      new_items: { when: observed.order != null, each: args.new_item_ids, get: "/items/{{ item }}" }
    let: &swap-values
      old_items: &named-items args.item_ids.map(id, observed.order.items.filter(i, i.item_id == id)[0])
      places: range(size(args.item_ids))
      charge: round(sum(observed.new_items.map(i, i.price)) - sum(old_items.map(i, i.price)), 2)
      refund: 0 - charge
      names: &names old_items.map(i, i.name).join(', ')
      settlement: "(charge < 0 ? 'refund $%.2f to %s' : 'charge $%.2f to %s').format([charge < 0 ? refund : charge, args.payment_method_id])"
    checks:
      - *order-found
      - *pending
      - &items-in-order
        require: >-
          args.item_ids.all(id,
            size(args.item_ids.filter(other, other == id)) <= size(observed.order.items.filter(i, i.item_id == id)))
        else: item_not_in_order
        message: >-
          Name only items of this order, and none more often than it was ordered. It holds
          {{ observed.order.items.map(i, i.item_id).join(', ') }}.
      - &paired
        require: size(args.new_item_ids) == size(args.item_ids)
        else: items_not_paired
        message: Give one new item for each old one. An item can be swapped, but not added or removed.
      - &different
        require: places.all(n, args.new_item_ids[n] != args.item_ids[n])
        else: same_item
        message: A new item must be another variant than the one it replaces. Leave out the items that stay.
      - &same-product
        require: places.all(n, observed.new_items[n] != null && observed.new_items[n].product_id == old_items[n].product_id)
        else: other_product
        message: A new item must be a variant of the same product as the one it replaces.
      - &in-stock
        require: observed.new_items.all(i, i.available)
        else: out_of_stock
        message: "Out of stock: {{ observed.new_items.filter(i, !i.available).map(i, i.item_id).join(', ') }}."
      - *method-found
      - *gift-card-covers
    summary: "Swap {{ names }} in order {{ args.order_id }} and {{ settlement }}"
    diff: &swap-diff
      before: "{{ old_items.map(i, '%s %s, $%.2f'.format([i.name, i.item_id, i.price])) }}"
      after:  "{{ observed.new_items.map(i, '%s %s, $%.2f'.format([i.name, i.item_id, i.price])) }}"
    apply:
      <<: *guarded
      post: "/orders/{{ args.order_id }}/item-changes"
      body: &swap-body
        item_ids: "{{ args.item_ids }}"
        new_item_ids: "{{ args.new_item_ids }}"
        payment_method_id: "{{ args.payment_method_id }}"
    reference: *order-reference
    recovery: { owner: oncall, instructions: The order is now locked. The customer can exchange the items once they arrive. }

  # ---- Delivered orders ----

  exchange_delivered_order_items:
    description: >-
      Exchange delivered items for other variants of the same products. An order gets one exchange or one
      return, so name every item at once.
    effect: irreversible
    connection: shop
    args: *swap-args
    target: *order-and-customer
    observe: *swap-observations
    let: *swap-values
    checks:
      - *order-found
      - &delivered
        require: observed.order.status == 'delivered'
        else: not_delivered
        message: >-
          The status of this order is "{{ observed.order.status }}". Items can be returned or exchanged only
          while that is "delivered", and only once.
      - *items-in-order
      - *paired
      - *different
      - *same-product
      - *in-stock
      - *method-found
      - *gift-card-covers
    summary: "Exchange {{ names }} from order {{ args.order_id }} and {{ settlement }}"
    diff: *swap-diff
    apply: { <<: *guarded, post: "/orders/{{ args.order_id }}/exchange", body: *swap-body }
    reference: *order-reference
    recovery: &call-off
      owner: oncall
      instructions: Tell the customer to keep the items, and have the warehouse close the request.

  return_delivered_order_items:
    description: Take back delivered items. An order gets one exchange or one return, so name every item at once.
    effect: irreversible
    connection: shop
    args:
      type: object
      required: [order_id, item_ids, payment_method_id]
      properties: { order_id: *id, item_ids: *item-ids, payment_method_id: *id }
    target: *order-target
    observe:
      order: *order
      method: { <<: *method, bind: [source] }
    let:
      old_items: *named-items
      names: *names
      paid_with: *paid-with
      refund: round(sum(old_items.map(i, i.price)), 2)
    checks:
      - *order-found
      - *delivered
      - *items-in-order
      - *method-found
      - require: args.payment_method_id == paid_with || observed.method.source == 'gift_card'
        else: refund_method_blocked
        message: "The refund must go to {{ paid_with }}, which paid for the order, or to a gift card of the customer's."
    summary: "Take back {{ names }} from order {{ args.order_id }} and refund ${{ format(refund, 2) }} to {{ args.payment_method_id }}"
    diff:
      before: { status: "{{ observed.order.status }}" }
      after:  { status: return requested, return_items: "{{ args.item_ids }}" }
    apply:
      <<: *guarded
      post: "/orders/{{ args.order_id }}/return"
      body: { item_ids: "{{ args.item_ids }}", payment_method_id: "{{ args.payment_method_id }}" }
    reference: *order-reference
    recovery: *call-off

  # ---- The profile ----

  modify_user_address:
    description: Change the customer's default address. Orders already placed keep theirs.
    effect: reversible
    connection: shop
    args:
      type: object
      required: [user_id, address1, address2, city, state, country, zip]
      properties: { user_id: *id, <<: *address-fields }
    target: "customer/{{ args.user_id }}"
    observe:
      user: { when: args.user_id == context.customer, get: "/users/{{ args.user_id }}", bind: [address] }
    let:
      old: observed.user.address
    checks: [*own-profile]
    summary: "Make {{ args.address1 }}, {{ args.city }}, {{ args.state }} {{ args.zip }} the default address of {{ args.user_id }}"
    diff: *address-diff
    apply: { put: "/users/{{ args.user_id }}/address", body: *new-address, if_match: user, idempotent: true }
    reference: "{{ result.user_id }}"
    undo: { action: modify_user_address, args: { user_id: "{{ args.user_id }}", <<: *old-address } }
