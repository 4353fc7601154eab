name: standard-webhooks
title: Standard Webhooks, v1 signatures
attempts: 10
timeout: 15s
waits: [5s, 5m, 30m, 2h, 5h, 10h, 14h, 20h, 24h]
success: 2xx
retry: {after: true}
disable: {after: 5d, status: 410}
largest_body: 20000

signature:
  {scheme: hmac-sha256, key: base64, signs: "{{event}}.{{ts}}.{{body}}", encoding: base64, prefix: "v1,", window: 5m, separator: " ", overlap: 24h}
headers:
  webhook-id: "{{event}}"
  webhook-timestamp: "{{ts}}"
  webhook-signature: "{{signature}}"

ids: {event: "msg_<mixed:27>", object: inv_, account: cus_}
events:
  invoice.created:
    state: draft
    json: &invoice |
      {"type": "{{type}}", "timestamp": "{{time:us}}", "data": {"id": "{{object}}", "customer_id": "{{account}}",
       "status": "{{state}}", "amount": "{{amount}}", "currency": "USD", "memo": "{{text}}"}}
  invoice.finalized: {state: open, json: *invoice}
  invoice.paid: {state: paid, json: *invoice}
roles:
  money: invoice.paid
  lifecycle: [invoice.created, invoice.finalized, invoice.paid]

sources:
  spec: https://github.com/standard-webhooks/standard-webhooks/blob/main/spec/standard-webhooks.md
  sdk: github.com/standard-webhooks/standard-webhooks/libraries
facts:
  attempts: {documented: spec}
  timeout: {documented: spec}
  waits: {documented: spec}
  success: {documented: spec}
  retry: {documented: spec}
  disable: {assumed: "after 5 days of failure, as the spec gives no threshold; a 410 disables at once, as it suggests"}
  signature: {documented: spec}
  signature.window: {documented: sdk}
  signature.overlap: {assumed: 24 h}
  largest_body: {documented: spec}
  events: {assumed: "invoices, in the envelope that the spec recommends"}
