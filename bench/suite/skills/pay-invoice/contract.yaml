version: 1
goal: Pay an invoice, unless it is paid already
url: http://office.test/invoices
origins: [http://office.test]
inputs:
  invoice: { description: The invoice's number. Its page is /invoices/NUMBER }
effects:
  payment: { risk: pay, description: Pays the invoice }
checks:
  - check: page
    when: before-effect
    contains: "Invoice {{inputs.invoice}}"
  - check: page
    when: before-effect
    target: { beside: Balance }
    equals: Payment due
