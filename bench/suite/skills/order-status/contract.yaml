version: 1
goal: Search for an order and read its status
url: http://office.test/orders
origins: [http://office.test]
inputs:
  order: { description: The order number }
checks:
  - { check: output, field: status }
