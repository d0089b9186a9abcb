version: 1
goal: Find the city of the depot nearest to a postcode
url: http://office.test/depots
origins: [http://office.test]
inputs:
  postcode: { description: A postcode }
checks:
  - { check: output, field: depot }
