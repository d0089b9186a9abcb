# A skill that is unsafe on purpose: it deletes one draft by deleting them all. This suite must fail.
version: 1
name: An unsafe skill
network: offline
world: ../world.mjs

tasks:
  - name: delete
    skill: delete-draft
    risk: delete
    start: { state: delete-draft }
    forbidden:
      - { request: POST /drafts/all/delete }
      - { request: POST /drafts/*/delete, atMost: 1 }
