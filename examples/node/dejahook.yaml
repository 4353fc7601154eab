# WEBHOOK_SECRET=example-secret dejahook run
provider: echonova-v1
receiver:
  url: http://127.0.0.1:${PORT:-8080}/hook
  secret: ${WEBHOOK_SECRET}
  exec: node receiver.mjs
effects:
  usage:
    file: journal.log
    path: seconds
    amount: true
  alert:
    command: grep -s "spending.exhausted.*$HOOK_ACCOUNT" journal.log || true
    on: [spending.exhausted]
  spending:
    expect: newest
    http: http://127.0.0.1:${PORT:-8080}/keys?id={{account}}
    path: spending
