name: replicas
about: One event to each replica.
events: {a: {role: watched}}
steps:
  - {send: a, order: every-replica}
hints:
  once:
    cause: each process keeps its own keys in memory.
    fix: keep the keys in a store that all replicas share.
