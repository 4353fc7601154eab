name: unknown-object
about: An event about an object that the receiver has never heard of.
events: {a: {role: money, stranger: true}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: objects made elsewhere get an error, which counts towards disabling the endpoint.
    fix: store such an event for later, and acknowledge it.
