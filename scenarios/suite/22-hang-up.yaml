name: hang-up
about: The connection closes just after the request, and the vendor retries.
rounds: 12
events: {a: {role: money}}
steps:
  - {send: a, fault: hang-up}
hints:
  not-lost:
    cause: the key is stored, then the work stops when the sender hangs up; the retry is taken for a duplicate.
    fix: store the key and the work in one transaction, or do not tie the work to the request's lifetime.
