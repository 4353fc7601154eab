name: look-alikes
about: Distinct events with the same account, amount and second.
events: {a: {role: money, account: x, amount: 12, second: x, count: 3}}
steps:
  - {send: a}
hints:
  not-lost:
    cause: the key is too broad, so a different event is taken for a duplicate.
    fix: key on the vendor's event id, or on the object's id together with the event's type.
