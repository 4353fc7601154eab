name: shopify
title: Shopify, orders
attempts: 9
timeout: 5s
waits: [55s, 110s, 220s, 440s, 880s, 1760s, 3520s, 7040s]
success: 2xx
disable: {failures: 8}
largest_body: 90000

signature: {scheme: hmac-sha256, signs: "{{body}}", encoding: base64}
headers:
  X-Shopify-Topic: "{{type}}"
  X-Shopify-Shop-Domain: "{{shop}}"
  X-Shopify-API-Version: "{{api_version}}"
  X-Shopify-Webhook-Id: "{{event}}"
  X-Shopify-Event-Id: "{{action}}"
  X-Shopify-Triggered-At: "{{time:us}}"
  X-Shopify-Hmac-Sha256: "{{signature}}"

ids: {event: uuid, object: long, account: long, action: {format: uuid, per: event}}
values: {shop: example.myshopify.com, api_version: 2026-10, fulfillment: ""}
events:
  orders/create:
    state: pending
    values: {financial: pending}
    json: &order |
      {"id": {{object}}, "admin_graphql_api_id": "gid://shopify/Order/{{object}}", "name": "#1001", "note": "{{text}}",
       "financial_status": "{{financial}}", "fulfillment_status": {{fulfillment}}, "currency": "USD", "total_price": "{{amount}}",
       "created_at": "2026-01-01T00:00:00Z", "updated_at": "{{time}}",
       "customer": {"id": {{account}}, "email": "{{account}}@example.com"},
       "line_items": [{"id": 1, "title": "Mug", "quantity": 1, "price": "{{amount}}"}]}
  orders/paid: {state: paid, values: {financial: paid}, json: *order}
  orders/fulfilled: {state: fulfilled, values: {financial: paid, fulfillment: fulfilled}, json: *order}
roles:
  money: orders/paid
  lifecycle: [orders/create, orders/paid, orders/fulfilled]

sources:
  verify: https://shopify.dev/docs/apps/build/webhooks/verify-deliveries
  structure: https://shopify.dev/docs/apps/build/webhooks/delivery-structure
  retries: https://shopify.dev/changelog/updates-to-webhook-retry-mechanism
facts:
  attempts: {documented: retries}
  timeout: {documented: verify}
  waits: {assumed: "doubling from 55 s; the vendor says only exponential within 4 h"}
  success: {documented: verify}
  disable: {assumed: "8 failed deliveries; the vendor does not say whether it counts attempts"}
  signature: {documented: verify}
  headers: {documented: structure}
  ids: {assumed: delivery ids are UUIDs}
  largest_body: {assumed: 90 kB}
  events: {assumed: a subset of the fields of an order}
