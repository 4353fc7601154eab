name: refund-first
about: A refund and the payment that it corrects, in both orders.
events: {a: {role: money}, r: {role: refund, of: a}}
steps:
  - {send: [a, r], order: every}
hints:
  not-lost:
    cause: a refund whose payment is unknown is acknowledged and dropped.
    fix: store it anyway, or refuse it so that the vendor retries.
