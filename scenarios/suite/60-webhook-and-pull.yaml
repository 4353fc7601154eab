name: webhook-and-pull
about: One transaction by webhook and then by pull, and one the other way round.
events: {a: {role: money}, b: {role: money}}
steps:
  - {send: a}
  - {emit: b}
  - {reconcile: now}
  - {send: b}
hints:
  once:
    cause: the webhook is keyed on the event's id, which a pulled record does not have.
    fix: upsert by the transaction's id from both channels.
  not-lost:
    cause: the sync skips some records.
    fix: pull a recent range, such as 7 days, and follow next_cursor to the end.
