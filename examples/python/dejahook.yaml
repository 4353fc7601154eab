# WEBHOOK_SECRET=whsec_ZXhhbXBsZS1zZWNyZXQtMDAwMDAwMDAx dejahook run
provider: iosor
receiver:
  url: http://127.0.0.1:${PORT:-8080}/hook
  secret: ${WEBHOOK_SECRET}
  exec: python3 receiver.py
database: sqlite:app.db
effects:
  debit:
    sql: select cents from ledger where message_id = :object
    amount: true
    scale: 100
  inbox:
    sql: select count(*) from inbox where message_id = :object
    on: [message.received]
  wallet:
    expect: balance
    sql: select cents from wallets where account_id = :account
  status:
    expect: newest
    sql: select status from messages where id = :object
