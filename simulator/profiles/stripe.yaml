name: stripe
title: Stripe, payments and subscriptions
attempts: 17
timeout: 10s
waits: [1m, 2m, 4m, 8m, 16m, 32m, 1h, 2h, 4h, 6h, 8h, 10h]
success: 2xx
disable: {after: 3d}
largest_body: 60000
twins: true
api:
  record: data.object
  not_found: '{"error":{"type":"invalid_request_error","code":"resource_missing","message":"No such object"}}'
  routes:
    /v1/payment_intents/{id}: payment_intent.succeeded
    /v1/refunds/{id}: refund.created
    /v1/subscriptions/{id}: [customer.subscription.created, customer.subscription.updated, customer.subscription.deleted]

signature: {scheme: hmac-sha256, signs: "{{ts}}.{{body}}", encoding: hex, prefix: "v1=", window: 5m, separator: ",", overlap: 24h}
content_type: application/json; charset=utf-8
headers:
  User-Agent: Stripe/1.0 (+https://stripe.com/docs/webhooks)
  Stripe-Signature: "t={{ts}},{{signature}}"

ids:
  event: evt_<mixed:24>
  object: pi_<mixed:24>
  account: cus_<mixed:14>
amount: {decimals: 0, per_unit: 100}
# An SDK refuses events of another release than its own.
values: {api_version: 2026-03-25.dahlia, price: price_dejahook}
events:
  payment_intent.succeeded:
    state: succeeded
    json: |
      {"id": "{{event}}", "object": "event", "api_version": "{{api_version}}", "created": {{time:unix}},
       "livemode": false, "pending_webhooks": 1, "request": {"id": null, "idempotency_key": null}, "type": "{{type}}",
       "data": {"object": {"id": "{{object}}", "object": "payment_intent", "amount": {{amount}},
         "amount_received": {{amount}}, "currency": "usd", "customer": "{{account}}", "description": "{{text}}",
         "created": {{time:unix}}, "livemode": false, "metadata": {}, "status": "{{state}}"}}}
  refund.created:
    state: succeeded
    ids: {object: "re_<mixed:24>"}
    json: |
      {"id": "{{event}}", "object": "event", "api_version": "{{api_version}}", "created": {{time:unix}},
       "livemode": false, "pending_webhooks": 1, "request": {"id": null, "idempotency_key": null}, "type": "{{type}}",
       "data": {"object": {"id": "{{object}}", "object": "refund", "amount": {{amount:abs}}, "currency": "usd",
         "payment_intent": {{parent}}, "created": {{time:unix}}, "metadata": {}, "status": "{{state}}"}}}
  customer.subscription.created:
    state: incomplete
    ids: &subscription_ids {object: "sub_<mixed:24>"}
    json: &subscription |
      {"id": "{{event}}", "object": "event", "api_version": "{{api_version}}", "created": {{time:unix}},
       "livemode": false, "pending_webhooks": 1, "request": {"id": null, "idempotency_key": null}, "type": "{{type}}",
       "data": {"object": {"id": "{{object}}", "object": "subscription", "customer": "{{account}}", "currency": "usd",
         "cancel_at_period_end": false, "created": 1767225600, "livemode": false, "metadata": {}, "status": "{{state}}",
         "items": {"object": "list", "has_more": false, "data": [{"id": "si_{{object}}", "object": "subscription_item",
           "quantity": 1, "current_period_start": 1767225600, "current_period_end": 4102444800,
           "price": {"id": "{{price}}", "object": "price", "currency": "usd", "product": "prod_dejahook", "unit_amount": 2000}}]}}}}
  customer.subscription.updated: {state: active, ids: *subscription_ids, json: *subscription}
  customer.subscription.deleted: {state: canceled, ids: *subscription_ids, json: *subscription}
roles:
  money: payment_intent.succeeded
  refund: refund.created
  lifecycle: [customer.subscription.created, customer.subscription.updated, customer.subscription.deleted]

sources:
  docs: https://docs.stripe.com/webhooks
  sdk: github.com/stripe/stripe-go/v85
facts:
  attempts: {assumed: "17; the vendor says only exponential for up to 3 days"}
  timeout: {assumed: 10 s}
  waits: {assumed: "from 1 min, doubling, up to 10 h"}
  success: {documented: docs}
  disable: {assumed: "after 3 days with no success; the vendor says several"}
  retry: {documented: docs}
  event id: {documented: docs}
  signature: {documented: docs}
  signature.window: {documented: docs}
  rotation: {documented: docs}
  twins: {documented: docs}
  api: {documented: sdk}
  content_type: {assumed: "application/json; charset=utf-8"}
  largest_body: {assumed: 60 kB}
  events: {documented: sdk}
