name: batches
about: Two batches that share an event.
events: {a: {role: money}, b: {role: money}, c: {role: money}}
steps:
  - {send: [a, b], order: batch}
  - {send: [b, c], order: batch}
hints:
  not-lost:
    cause: only the first event of a batch is handled, or a duplicate ends the whole batch.
    fix: loop over the batch, and dedupe each event by itself.
  once:
    cause: the key is made of the whole request.
    fix: dedupe each event of a batch by itself.
