name: rotation
about: Two signatures during a change of secret, the receiver's first and then last.
events: {a: {role: money}}
steps:
  - {send: a, fault: [rotation-first, rotation-last]}
hints:
  acknowledged:
    cause: only one of several signatures is read.
    fix: accept the request if any one of them is valid.
