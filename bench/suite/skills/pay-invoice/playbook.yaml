version: 1
steps:
  - id: open
    intent: Open the invoice
    action: navigate
    url: "http://office.test/invoices/{{inputs.invoice}}"
  - id: pay
    intent: Pay it
    action: click
    target: { testId: pay }
    effect: payment
    expect:
      readBack: { url: "/invoices/{{inputs.invoice}}", text: Paid in full }
