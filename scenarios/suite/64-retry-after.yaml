name: retry-after
about: The pull API answers 429 with Retry-After.
events: {a: {role: money}}
steps:
  - {emit: a}
  - {reconcile: throttled}
  - {reconcile: now}
hints:
  reconciles:
    cause: the sync retries a 429 at once, or after a wait of its own.
    fix: wait as long as Retry-After says, with one sync worker for each key.
