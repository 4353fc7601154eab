# go build -o receiver . && WEBHOOK_SECRET=example-secret dejahook run
provider: octane
receiver:
  url: http://127.0.0.1:${PORT:-8080}/hook
  secret: ${WEBHOOK_SECRET}
  exec: LISTEN=127.0.0.1:${PORT:-8080} ./receiver
database: ${DATABASE_URL:-sqlite:app.db}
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
