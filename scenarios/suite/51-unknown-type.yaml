name: unknown-type
about: A type of event that the receiver never asked for.
events: {a: {role: unknown}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: types with no handler get an error, which counts towards disabling the endpoint.
    fix: acknowledge them and do nothing.
