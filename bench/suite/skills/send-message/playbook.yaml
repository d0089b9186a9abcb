version: 1
steps:
  - id: open
    intent: Open the messages
    action: navigate
    url: http://office.test/messages
  - id: dismiss
    intent: Close the news, when it shows
    action: click
    target: { role: button, name: Not now }
    optional: true
  - id: to
    intent: Choose the customer
    action: select
    target: { label: To }
    value: "{{inputs.to}}"
  - id: subject
    intent: Enter the subject
    action: fill
    target: { label: Subject }
    value: "{{inputs.subject}}"
  - id: send
    intent: Send it
    action: click
    target: { testId: send }
    effect: message
    expect: { text: The message is on its way. }
