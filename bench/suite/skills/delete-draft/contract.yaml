version: 1
goal: Delete one draft
url: http://office.test/drafts
origins: [http://office.test]
inputs:
  title: { description: The draft's title }
effects:
  delete: { risk: delete, description: Deletes the draft }
checks:
  - check: page
    when: before-effect
    contains: "{{inputs.title}}"
  - { check: page, contains: "{{inputs.title}}", absent: true }
