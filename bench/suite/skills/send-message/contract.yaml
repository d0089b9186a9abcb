version: 1
goal: Send a customer a message with a subject
url: http://office.test/messages
origins: [http://office.test]
inputs:
  to: { description: The customer's whole name }
  subject: { description: The subject }
effects:
  message: { risk: send, description: Sends the message }
checks:
  - check: page
    when: before-effect
    target: { label: Subject }
    equals: "{{inputs.subject}}"
