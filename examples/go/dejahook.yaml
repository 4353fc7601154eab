# go build -o receiver . && WEBHOOK_SECRET=example-secret dejahook run
provider: octane
receiver:
  url: http://127.0.0.1:${PORT:-8080}/hook
  secret: ${WEBHOOK_SECRET}
  exec: LISTEN=127.0.0.1:${PORT:-8080} OCTANE_API=http://127.0.0.1:${API_PORT:-9090} OCTANE_API_KEY=example-key ./receiver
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
  refund-link:
    sql: select count(*) from ledger where transaction_id = :object and corrects = :parent
    on: refund

api:
  listen: 127.0.0.1:${API_PORT:-9090}
  key: example-key
reconcile:
  http: http://127.0.0.1:${PORT:-8080}/sync
  headers: {Authorization: Bearer example-key}
voided:
  sql: select void from ledger where transaction_id = :object
