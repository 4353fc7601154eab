name: stale-signature
about: A true request, signed an hour ago.
events: {a: {role: money}}
steps:
  - {send: a, fault: stale}
hints:
  authentic:
    cause: the signed timestamp is not held against the clock, so a captured request works for ever.
    fix: refuse timestamps outside the vendor's replay window.
