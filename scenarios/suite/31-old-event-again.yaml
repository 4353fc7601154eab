name: old-event-again
about: The lifecycle in order, then all of it again, newest first.
events: {life: {role: lifecycle}}
steps:
  - {send: life}
  - {send: life, order: reversed}
hints:
  newest-wins:
    cause: a redelivered old event brings a finished object back to life.
    fix: store each state's time or rank, and update only where the stored one is older.
