name: pulled-refund
about: A refund by pull of a payment that came by webhook, and the other way round.
events:
  a: {role: money}
  refund-a: {role: refund, of: a}
  b: {role: money}
  refund-b: {role: refund, of: b}
steps:
  - {emit: [a, refund-a, b]}
  - {send: [a, refund-b]}
  - {reconcile: now}
hints:
  not-lost:
    cause: a refund is dropped, or not linked, when its payment came by the other channel.
    fix: store each refund with the id that it corrects, whichever comes first.
