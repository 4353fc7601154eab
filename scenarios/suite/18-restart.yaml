name: restart
about: One event before and after a restart.
events: {a: {role: watched}}
steps:
  - {send: a}
  - {wait: effects}
  - {restart: true}
  - {send: a}
hints:
  once:
    cause: the keys live in memory.
    fix: keep the keys in the database that holds the effects.
