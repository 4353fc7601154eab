name: downstream-stall
about: A service that the receiver calls is slow once, while a copy arrives.
events: {a: {role: watched}}
steps:
  - {send: [a, a], fault: downstream-stall}
hints:
  once:
    cause: the event is not claimed while the call runs, so the copy calls too.
    fix: claim the event before the call, and give the call an Idempotency-Key.
