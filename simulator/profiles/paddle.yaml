name: paddle
title: Paddle Billing, transactions
attempts: 61
timeout: 5s
waits: [60s, 66s, 73s, 80s, 88s, 97s, 106s, 117s, 129s, 141s, 156s, 171s, 188s, 207s, 228s, 251s, 276s, 303s, 334s, 367s, 404s, 444s, 488s, 537s, 591s, 650s, 715s, 787s, 865s, 952s, 1047s, 1152s, 1267s, 1394s, 1533s, 1686s, 1855s, 2040s, 2244s, 2469s, 2716s, 2987s, 3286s, 3614s, 3976s, 4373s, 4811s, 5292s, 5821s, 6403s, 7043s, 7748s, 8523s, 9375s, 10312s, 11344s, 12478s, 13726s, 15098s, 16608s]
success: 200
largest_body: 90000

signature: {scheme: hmac-sha256, signs: "{{ts}}:{{body}}", encoding: hex, prefix: "h1=", window: 5s}
headers:
  User-Agent: Paddle
  Paddle-Signature: "ts={{ts}};{{signature}}"

ids:
  event: evt_<hex:26>
  object: txn_<hex:26>
  account: ctm_<hex:26>
  notification: {format: "ntf_<hex:26>", per: event}
amount: {decimals: 0, per_unit: 100}
events:
  transaction.created:
    state: ready
    json: &transaction |
      {"event_id": "{{event}}", "event_type": "{{type}}", "occurred_at": "{{time:us}}", "notification_id": "{{notification}}",
       "data": {"id": "{{object}}", "status": "{{state}}", "customer_id": "{{account}}", "currency_code": "USD",
         "origin": "web", "collection_mode": "automatic", "custom_data": {"note": "{{text}}"}, "items": [], "payments": [],
         "created_at": "2026-01-01T00:00:00.000000Z", "updated_at": "{{time:us}}",
         "details": {"totals": {"subtotal": "{{amount}}", "tax": "0", "total": "{{amount}}", "grand_total": "{{amount}}", "currency_code": "USD"}}}}
  transaction.paid: {state: paid, json: *transaction}
  transaction.completed: {state: completed, json: *transaction}
roles:
  money: transaction.completed
  lifecycle: [transaction.created, transaction.paid, transaction.completed]

sources:
  respond: https://developer.paddle.com/webhooks/respond-to-webhooks
  verify: https://developer.paddle.com/webhooks/signature-verification
  sdk: github.com/PaddleHQ/paddle-go-sdk/v4
facts:
  attempts: {documented: respond}
  timeout: {documented: respond}
  waits: {assumed: "60 s, growing by a tenth each time, which only approximates 60 retries in 3 days"}
  success: {documented: respond}
  disable: {assumed: never}
  retry: {assumed: each attempt is signed afresh}
  signature: {documented: verify}
  signature.window: {documented: verify}
  largest_body: {assumed: 90 kB}
  events: {documented: sdk}
