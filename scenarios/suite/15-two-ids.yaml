name: two-ids
about: One fact under two event ids.
events: {a: {role: money}, b: {repeats: a}}
steps:
  - {send: [a, b]}
hints:
  once:
    cause: the key is the event's id, and the vendor can tell one fact under two.
    fix: key on the event's type and the object's id.
