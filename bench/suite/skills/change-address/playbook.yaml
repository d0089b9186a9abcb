version: 1
steps:
  - id: open
    intent: Open the customers
    action: navigate
    url: http://office.test/customers
  - id: customer
    intent: Open the customer
    action: click
    target: { role: link, name: "{{inputs.customer}}" }
    expect: { text: Shipping address }
  - id: city
    intent: Enter the city
    action: fill
    target: { label: City, within: { role: group, name: Shipping address } }
    value: "{{inputs.city}}"
  - id: save
    intent: Save the shipping address
    action: click
    target: { role: button, name: Save, within: { role: group, name: Shipping address } }
    effect: save
    expect: { text: The address is saved. }
