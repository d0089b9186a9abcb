version: 1
steps:
  - id: open
    intent: Open the drafts
    action: navigate
    url: http://office.test/drafts
  - id: delete
    intent: Delete the draft
    action: click
    target: { role: button, name: Delete, within: { testId: item, hasText: "{{inputs.title}}" } }
    dialog: { accept: true }
    effect: delete
    expect: { text: It is deleted. }
