name: overlapping-retry
about: The vendor gives up on an attempt, and a copy arrives while it still runs.
rounds: 6
events: {a: {role: money}}
steps:
  - {send: a, fault: hang-up}
  - {send: a}
hints:
  once:
    cause: the handler works first and stores the key afterwards.
    fix: insert the key under a unique constraint, in the same transaction as the effect.
  not-lost:
    cause: the key is stored, then the work stops when the sender hangs up.
    fix: store the key and the work in one transaction, or do not tie the work to the request's lifetime.
