version: 1
goal: Read how many of a part are in stock
url: http://office.test/stock
origins: [http://office.test]
inputs:
  part: { description: The part's name }
checks:
  - { check: output, field: stock }
