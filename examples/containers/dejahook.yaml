# The Go example as two containers that share one PostgreSQL database.
#   CGO_ENABLED=0 go build -o receiver ../go
#   WEBHOOK_SECRET=example-secret DATABASE_URL=postgres://... dejahook run
provider: octane
receiver:
  url: http://127.0.0.1:${PORT:-8080}/hook
  secret: ${WEBHOOK_SECRET}
  container:
    dockerfile: Dockerfile
    replicas: 2
    network: host   # so that the containers reach a database on this machine's loopback
    env:
      LISTEN: 127.0.0.1:{{port}}
      WEBHOOK_SECRET: ${WEBHOOK_SECRET}
      DATABASE_URL: ${DATABASE_URL}
database: ${DATABASE_URL}
effects:
  debit:
    sql: select micros from ledger where transaction_id = :object
    amount: true
  balance:
    expect: balance
    sql: select balance from cards where id = :account
  latest:
    expect: newest
    sql: select last_transaction from cards where id = :account
