name: razorpay
title: Razorpay, payments
attempts: 11
timeout: 5s
waits: [1m, 2m, 5m, 10m, 20m, 40m, 90m, 3h, 6h, 12h]
success: 2xx
disable: {after: 24h}
largest_body: 60000

signature: {scheme: hmac-sha256, signs: "{{body}}", encoding: hex, old_on_retry: true}
headers:
  x-razorpay-event-id: "{{event}}"
  X-Razorpay-Signature: "{{signature}}"

ids: {event: "<mixed:14>", object: "pay_<mixed:14>", account: "cust_<mixed:14>", order: "order_<mixed:14>"}
values: {merchant: acc_00000000000001}
amount: {decimals: 0, per_unit: 100}
events:
  payment.authorized:
    state: authorized
    values: {captured: "false"}
    json: &payment |
      {"entity": "event", "account_id": "{{merchant}}", "event": "{{type}}", "contains": ["payment"],
       "payload": {"payment": {"entity": {"id": "{{object}}", "entity": "payment", "amount": {{amount}}, "currency": "INR",
         "status": "{{state}}", "order_id": "{{order}}", "customer_id": "{{account}}", "method": "netbanking",
         "captured": {{captured}}, "description": "{{text}}", "notes": [], "created_at": 1767225600}}},
       "created_at": {{time:unix}} }
  payment.captured: {state: captured, values: {captured: "true"}, json: *payment}
roles:
  money: payment.captured
  lifecycle: [payment.authorized, payment.captured]

sources:
  practices: https://github.com/razorpay/markdown-docs, webhooks/best-practices.md
  validate: https://github.com/razorpay/markdown-docs, webhooks/validate-test.md
  payments: https://github.com/razorpay/markdown-docs, webhooks/payments.md
facts:
  attempts: {assumed: "11; the vendor says only exponential for 24 h"}
  timeout: {documented: practices}
  waits: {assumed: "growing from 1 min to 12 h"}
  success: {documented: practices}
  disable: {documented: practices}
  event id: {documented: practices}
  signature: {documented: validate}
  rotation: {documented: validate}
  largest_body: {assumed: 60 kB}
  events: {documented: payments}
  account: {assumed: a payment names its customer_id}
