name: webhook-during-pull
about: Transactions by webhook and by pull at once.
rounds: 4
events: {a: {role: money, count: 4}}
steps:
  - {send: a, order: together, fault: during-sync}
hints:
  once:
    cause: the sync looks for the transaction, then inserts it.
    fix: put both channels through one insert under a unique constraint.
