name: adyen
title: Adyen, Standard webhook
attempts: 100
timeout: 10s
waits: [9s, 18s, 27s, 2m, 5m, 10m, 15m, 30m, 1h, 2h, 4h, 8h]
success: 2xx
retry: {blocks: true}

signature:
  scheme: hmac-sha256
  key: hex
  encoding: base64
  signs: "{{field:notificationItems.0.NotificationRequestItem.pspReference}}:\
    {{field:notificationItems.0.NotificationRequestItem.originalReference}}:\
    {{field:notificationItems.0.NotificationRequestItem.merchantAccountCode}}:\
    {{field:notificationItems.0.NotificationRequestItem.merchantReference}}:\
    {{field:notificationItems.0.NotificationRequestItem.amount.value}}:\
    {{field:notificationItems.0.NotificationRequestItem.amount.currency}}:\
    {{field:notificationItems.0.NotificationRequestItem.eventCode}}:\
    {{field:notificationItems.0.NotificationRequestItem.success}}"

# No event id is sent: an event is its eventCode and pspReference. The account is the merchant's order.
ids: {object: "<upper:16>", account: order-}
values: {merchant: ExampleShop}
amount: {decimals: 0, per_unit: 100}
events:
  AUTHORISATION:
    state: authorised
    json: |
      {"live": "false", "notificationItems": [{"NotificationRequestItem": {
        "additionalData": {"hmacSignature": "{{signature}}"}, "amount": {"currency": "EUR", "value": {{amount}} },
        "eventCode": "{{type}}", "eventDate": "{{time}}", "merchantAccountCode": "{{merchant}}", "merchantReference": "{{account}}",
        "paymentMethod": "visa", "pspReference": "{{object}}", "reason": "{{text}}", "success": "true"}}]}
  REFUND:
    state: refunded
    json: |
      {"live": "false", "notificationItems": [{"NotificationRequestItem": {
        "additionalData": {"hmacSignature": "{{signature}}"}, "amount": {"currency": "EUR", "value": {{amount:abs}} },
        "eventCode": "{{type}}", "eventDate": "{{time}}", "merchantAccountCode": "{{merchant}}", "merchantReference": "{{account}}",
        "originalReference": "{{parent}}", "paymentMethod": "visa", "pspReference": "{{object}}", "reason": "", "success": "true"}}]}
roles: {money: AUTHORISATION, refund: REFUND}

sources:
  troubleshoot: https://docs.adyen.com/development-resources/webhooks/troubleshoot
  handle: https://docs.adyen.com/development-resources/webhooks/handle-webhook-events
  openapi: https://github.com/Adyen/adyen-openapi, json/Webhooks-v1.json
  sdk: github.com/adyen/adyen-go-api-library, hmacvalidator
facts:
  attempts: {assumed: "100, which fills the documented 30 days"}
  timeout: {assumed: "10 s, as documented for another Adyen product"}
  waits: {assumed: "the documented list, with its last wait of 8 h repeating"}
  success: {documented: handle}
  retry: {assumed: "other webhooks queue behind a failing one, as documented for another Adyen product"}
  disable: {assumed: never}
  event id: {assumed: duplicates share eventCode and pspReference}
  signature: {documented: sdk}
  events: {documented: openapi}
  roles: {assumed: "no lifecycle, as each change to a payment has a pspReference of its own"}
