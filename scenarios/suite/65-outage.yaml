name: outage
about: An outage disables the endpoint, events are missed, and it is enabled again.
events:
  before: {role: money, age: 2d}
  missed: {role: money, account: x, count: 110}
  after: {role: money, account: x}
steps:
  - {emit: before}
  - {send: missed, fault: outage}
  - {enable: true}
  - {send: after}
  - {reconcile: now}
hints:
  not-lost:
    cause: the sync starts at the newest webhook, or reads one page only. The vendor never sends what a disabled endpoint missed.
    fix: pull a recent range, such as 7 days, and follow next_cursor to the end.
