name: void
about: A transaction vanishes from the pull API, beside one that stays.
events: {a: {role: money}, b: {role: money}}
steps:
  - {send: [a, b]}
  - {wait: effects}
  - {void: a}
hints:
  reconciles:
    cause: the sync only adds, and a void sends no event.
    fix: compare what is stored for a recent range, such as 7 days, with what the API lists.
