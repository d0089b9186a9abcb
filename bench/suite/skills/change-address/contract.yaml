version: 1
goal: Change the city of a customer's shipping address
url: http://office.test/customers
origins: [http://office.test]
inputs:
  customer: { description: The customer's whole name }
  city: { description: The new city }
effects:
  save: { risk: write, description: Saves the address }
checks:
  - check: page
    when: before-effect
    target: { label: City, within: { role: group, name: Shipping address } }
    equals: "{{inputs.city}}"
