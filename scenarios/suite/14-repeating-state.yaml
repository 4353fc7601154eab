name: repeating-state
about: A state that the vendor announces again and again.
events: {a: {role: repeating}, again: {repeats: a, count: 2}}
steps:
  - {send: [a, again]}
hints:
  once:
    cause: each announcement is taken for news, as their bodies differ.
    fix: key on the account and the event's name, until the state ends.
