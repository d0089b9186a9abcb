version: 1
steps:
  - id: open
    intent: Open the stock list
    action: navigate
    url: http://office.test/stock
  - id: dismiss
    intent: Close the news, when it shows
    action: click
    target: { role: button, name: Not now }
    optional: true
  - id: read
    intent: Read the part's stock
    action: extract
    fields:
      stock:
        target: { testId: stock, within: { testId: item, hasText: "{{inputs.part}}" } }
        type: number
