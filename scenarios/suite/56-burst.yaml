name: burst
about: Eight events at the same instant.
rounds: 2
events: {a: {role: money, count: 8}}
steps:
  - {send: a, order: together}
