version: 1
goal: List the number of every invoice, in the site's order
url: http://office.test/invoices
origins: [http://office.test]
checks:
  - { check: output, field: invoices }
