name: large-body
about: A body as large as the vendor sends.
events: {a: {role: money, shape: large}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: the server or a proxy limits the size of a body.
    fix: raise the limit on this route.
