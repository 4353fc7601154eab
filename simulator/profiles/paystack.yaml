name: paystack
title: Paystack, charges
attempts: 76
timeout: 30s
waits: [3m, 3m, 3m, 1h]
success: 200
canonical: true
largest_body: 60000

signature: {scheme: hmac-sha512, signs: "{{body}}", encoding: hex}
headers:
  x-paystack-signature: "{{signature}}"

# No event id is sent: an event is its name and its reference.
ids: {object: ref_, account: "CUS_<hex:15>", transaction: long, customer: {format: integer, per: account}}
amount: {decimals: 0, per_unit: 100}
events:
  charge.success:
    state: success
    json: |
      {"event": "{{type}}", "data": {"id": {{transaction}}, "domain": "test", "status": "{{state}}", "reference": "{{object}}",
       "amount": {{amount}}, "currency": "NGN", "channel": "card", "paid_at": "{{time:ms}}",
       "customer": {"id": {{customer}}, "email": "{{customer}}@example.com", "customer_code": "{{account}}"}}}

sources:
  docs: https://paystack.com/docs/payments/webhooks/
  samples: https://github.com/PaystackOSS/doc-code-snippets
facts:
  attempts: {assumed: "76, taking the documented first 4 tries to include the original"}
  timeout: {assumed: "30 s, which is documented for test mode only"}
  waits: {documented: docs}
  success: {documented: docs}
  disable: {assumed: never}
  event id: {assumed: duplicates share event and data.reference}
  signature: {documented: docs}
  canonical: {assumed: "bodies survive a JavaScript parse and stringify, as the vendor's sample needs"}
  largest_body: {assumed: 60 kB}
  events: {documented: samples}
