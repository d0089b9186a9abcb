version: 1
steps:
  - id: open
    intent: Open the orders
    action: navigate
    url: http://office.test/orders
  - id: number
    intent: Enter the order number
    action: fill
    target: { label: Order number }
    value: "{{inputs.order}}"
  - id: search
    intent: Search
    action: click
    target: { role: button, name: Search }
    expect: { visible: { beside: Status } }
  - id: read
    intent: Read the status
    action: extract
    fields:
      status:
        target: { beside: Status }
