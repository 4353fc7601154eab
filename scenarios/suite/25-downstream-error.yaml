name: downstream-error
about: A service that the receiver calls fails once.
events: {a: {role: watched}}
steps:
  - {send: a, fault: downstream-error}
hints:
  not-lost:
    cause: the event is marked done before the call, or the call's error is swallowed.
    fix: retry the call from a stored row, or answer 5xx and leave the event unmarked.
  once:
    cause: the retry repeats work that had already succeeded.
    fix: record each effect on its own, and give calls an Idempotency-Key.
