name: late-duplicate
about: One event again after the vendor's whole schedule.
events: {a: {role: watched}}
steps:
  - {send: a}
  - {wait: schedule}
  - {send: a}
hints:
  once:
    cause: the key expires before the vendor stops sending.
    fix: keep keys for longer than retries and manual redeliveries can come, or for good.
