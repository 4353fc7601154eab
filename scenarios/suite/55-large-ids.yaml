name: large-ids
about: Two objects whose numeric ids are neighbours past 2^53.
events: {a: {role: money, count: 2, big_id: true}}
steps:
  - {send: a}
hints:
  not-lost:
    cause: the id passes through a binary float, which cannot tell neighbours apart past 2^53.
    fix: read ids as text or as 64-bit integers.
  once:
    cause: the id passes through a binary float, which cannot tell neighbours apart past 2^53.
    fix: read ids as text or as 64-bit integers.
