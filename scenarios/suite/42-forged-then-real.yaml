name: forged-then-real
about: A forgery that carries the id of the real event behind it.
events: {a: {role: money}}
steps:
  - {send: a, fault: [wrong-key, altered-body, cut-off, stale]}
  - {send: a}
hints:
  authentic:
    cause: the key is stored before the request is verified.
    fix: verify first, and store nothing for a request that fails.
