name: crash-after-ack
about: The receiver is killed just after it has answered.
rounds: 2
events: {a: {role: money, count: 4}}
steps:
  - {send: a, order: together, fault: crash-after-ack}
hints:
  not-lost:
    cause: the handler answers while the event is only in memory.
    fix: store the event durably before answering, and resume stored work at start-up.
