version: 1
steps:
  - id: open
    intent: Open the orders
    action: navigate
    url: http://office.test/orders
  - id: order
    intent: Open the order
    action: click
    target: { role: link, name: Open, within: { testId: item, hasText: "{{inputs.order}}" } }
    expect: { text: "Order {{inputs.order}}" }
  - id: customer
    intent: Open its customer
    action: click
    target: { role: link, beside: Customer }
    expect: { url: /customers/ }
  - id: desk
    intent: Open the customer's desk
    action: click
    target: { role: link, beside: Looked after by }
    expect: { url: /desks/ }
  - id: read
    intent: Read the phone number
    action: extract
    fields:
      phone:
        target: { beside: Phone }
