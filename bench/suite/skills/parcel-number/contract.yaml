version: 1
goal: Read an order's parcel number from its tracking page, and then the order's status
url: http://office.test/orders
origins: [http://office.test]
inputs:
  order: { description: The order number }
checks:
  - { check: output, field: parcel }
  - { check: output, field: status }
