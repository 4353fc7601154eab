name: every-order
about: The lifecycle of one object, in every order.
events: {life: {role: lifecycle}}
steps:
  - {send: life, order: every}
hints:
  newest-wins:
    cause: the last event to arrive overwrites the state.
    fix: store each state's time or rank, and update only where the stored one is older.
  not-lost:
    cause: an event that arrives early, or after a newer one, is acknowledged and dropped.
    fix: apply each event's effects whenever it comes, or refuse an early one so that the vendor retries it.
