name: crash
about: The receiver is killed with requests in flight, and the vendor retries.
rounds: 4
events: {stream: {role: money, count: 64}}
steps:
  - {send: stream, fault: crash}
hints:
  not-lost:
    cause: the key or the answer comes before the work is stored, so a crash between them loses the event.
    fix: store the key and the work in one transaction before answering, and resume stored work at start-up.
  once:
    cause: the work is stored before the key, so a crash between them lets the retry do it again.
    fix: store both in one transaction, and give calls to other services an Idempotency-Key.
