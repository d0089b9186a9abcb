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
  - id: track
    intent: Open the tracking page
    action: click
    target: { role: link, name: Track the parcel }
    expect: { newTab: true }
  - id: label
    intent: Show the label
    action: click
    target: { role: tab, name: Label }
    expect: { text: Parcel number }
  - id: parcel
    intent: Read the parcel number
    action: extract
    fields:
      parcel:
        target: { beside: Parcel number }
  - id: back
    intent: Return to the order
    action: close-tab
  - id: status
    intent: Read the status
    action: extract
    fields:
      status:
        target: { beside: Status }
