name: square
title: Square, payments
attempts: 12
timeout: 10s
waits: [1m, 2m, 4m, 8m, 16m, 32m, 60m, 2h, 4h, 8h, 8h]
success: 2xx
retry:
  headers: {square-retry-number: "{{retry}}", square-retry-reason: "{{reason}}"}
  reasons: {timed-out: http_timeout, refused: http_error, unreachable: other_error, broken: other_error, tls: ssl_error}
largest_body: 60000

signature: {scheme: hmac-sha256, signs: "{{url}}{{body}}", encoding: base64}
headers:
  square-environment: Sandbox
  square-initial-delivery-timestamp: "{{time:ms}}"
  x-square-hmacsha256-signature: "{{signature}}"

ids: {event: uuid, object: "<mixed:29>", account: "<upper:26>"}
values: {merchant: ML0000000001}
amount: {decimals: 0, per_unit: 100}
events:
  payment.created:
    state: APPROVED
    json: &payment |
      {"merchant_id": "{{merchant}}", "type": "{{type}}", "event_id": "{{event}}", "created_at": "{{time:ms}}",
       "data": {"type": "payment", "id": "{{object}}", "object": {"payment": {"id": "{{object}}", "status": "{{state}}",
         "amount_money": {"amount": {{amount}}, "currency": "USD"}, "customer_id": "{{account}}", "note": "{{text}}",
         "created_at": "2026-01-01T00:00:00.000Z", "updated_at": "{{time:ms}}"}}}}
  payment.updated: {state: COMPLETED, json: *payment}
roles:
  money: payment.updated
  lifecycle: [payment.created, payment.updated]

sources:
  overview: https://developer.squareup.com/docs/webhooks/overview
  sdk: github.com/square/square-go-sdk/v3
facts:
  attempts: {documented: overview}
  timeout: {documented: overview}
  waits: {documented: overview}
  success: {documented: overview}
  retry: {documented: overview}
  disable: {assumed: never}
  signature: {documented: sdk}
  largest_body: {assumed: 60 kB}
  events: {documented: sdk}
  roles: {assumed: "a payment is created as APPROVED and updated to COMPLETED"}
