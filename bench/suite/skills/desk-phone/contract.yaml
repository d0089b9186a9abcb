version: 1
goal: Find the phone number of the desk that looks after an order's customer
url: http://office.test/orders
origins: [http://office.test]
inputs:
  order: { description: The order number }
checks:
  - { check: output, field: phone }
