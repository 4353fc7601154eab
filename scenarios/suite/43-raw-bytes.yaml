name: raw-bytes
about: Bodies with 4-byte characters, escapes and other spacing.
events: {a: {role: money, shape: [unicode, spaced]}}
steps:
  - {send: a}
hints:
  acknowledged:
    cause: the signature is computed over re-encoded JSON.
    fix: verify the bytes as they arrived, before parsing them.
  not-lost:
    cause: the body cannot be verified or stored as it arrived, and the error is swallowed.
    fix: verify the raw bytes, and store text as full UTF-8.
