version: 1
steps:
  - id: open
    intent: Open the invoices
    action: navigate
    url: http://office.test/invoices
  - id: read
    intent: Read every page
    action: extract
    fields:
      invoices:
        target: { testId: invoice }
        each: true
        next: { testId: next }
