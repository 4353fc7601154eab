name: handshake
about: The request by which the vendor checks a new URL.
events: {a: {role: handshake}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: the handler does not know the handshake, so the URL cannot be saved at the vendor again.
    fix: answer it with a 2xx, and echo its challenge if it has one.
