name: concurrent-events
about: Four distinct events race on a new account.
rounds: 20
most_rounds: 150
events: {a: {role: money, account: x, count: 4}}
steps:
  - {send: a, order: together}
hints:
  not-lost:
    cause: the handler reads the account, then writes it, and two handlers overwrite each other.
    fix: change the balance in one statement, and create the account with an upsert.
