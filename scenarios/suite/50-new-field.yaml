name: new-field
about: A field that the vendor adds without notice.
events: {a: {role: watched, shape: new-field}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: the parser refuses fields that it does not know.
    fix: ignore unknown fields.
