name: concurrent-lifecycle
about: The whole lifecycle at the same instant.
rounds: 60
most_rounds: 300
events: {life: {role: lifecycle}}
steps:
  - {send: life, order: together}
hints:
  newest-wins:
    cause: the handler compares with the stored state, then writes.
    fix: compare and write in one statement, or lock the row first.
