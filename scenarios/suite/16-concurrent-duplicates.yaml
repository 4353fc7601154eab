name: concurrent-duplicates
about: Four copies of one event at the same instant.
rounds: 30
most_rounds: 400
events: {a: {role: watched}}
steps:
  - {send: [a, a, a, a], order: together}
hints:
  once:
    cause: the handler looks for the key, then inserts it.
    fix: insert the key under a unique constraint, in the same transaction as the effect.
