name: duplicates
about: One event twice in a row, then again after another.
events: {a: {role: watched}, b: {role: money}}
steps:
  - {send: [a, a, b, a]}
hints:
  once:
    cause: the handler does not remember events, or its check covers only some effects.
    fix: insert the event's key under a unique constraint, in one transaction with every effect.
  acknowledged:
    cause: a duplicate gets an error, so the vendor retries it and in the end disables the endpoint.
    fix: answer a duplicate as the first copy was answered.
