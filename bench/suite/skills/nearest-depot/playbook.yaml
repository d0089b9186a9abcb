version: 1
steps:
  - id: open
    intent: Open the depot finder
    action: navigate
    url: http://office.test/depots
  - id: postcode
    intent: Enter the postcode
    action: fill
    target: { label: Postcode }
    value: "{{inputs.postcode}}"
  - id: find
    intent: Find the depot
    action: click
    target: { role: button, name: Find }
    expect: { text: Nearest depot }
  - id: read
    intent: Read the depot
    action: extract
    fields:
      depot:
        target: { beside: Depot }
