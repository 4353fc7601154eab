name: iosor
title: IOSOR, prepaid messaging
attempts: 3
timeout: 10s
waits: [5s, 10s]
success: 2xx
same_ack: true
largest_body: 90000

signature: {scheme: hmac-sha256, key: base64, signs: "{{event}}.{{ts}}.{{body}}", encoding: base64, prefix: "v1,", window: 300s}
headers:
  webhook-id: "{{event}}"
  webhook-timestamp: "{{ts}}"
  webhook-signature: "{{signature}}"

ids: {event: evt_, object: msg_, account: acct_}
amount: {decimals: 2}
events:
  message.queued:
    state: queued
    json: &message |
      {"id": "{{event}}", "type": "{{type}}", "timestamp": "{{time:us}}", "data": {"message_id": "{{object}}",
       "account_id": "{{account}}", "status": "{{state}}", "amount": "{{amount}}", "currency": "USD"}}
  message.sent: {state: sent, json: *message}
  message.delivered: {state: delivered, json: *message}
  message.received: {state: received, json: *message}
roles:
  money: message.delivered
  inbound: message.received
  lifecycle: [message.queued, message.sent, message.delivered]

sources:
  docs: IOSOR's documentation of outcomes
facts:
  attempts: {assumed: "3; the vendor says only at least once"}
  timeout: {assumed: 10 s}
  waits: {assumed: "5 s, then 10 s"}
  success: {assumed: any 2xx}
  disable: {assumed: never}
  retry: {assumed: only the timestamp and signature change}
  event id: {documented: docs}
  same_ack: {documented: docs}
  signature: {assumed: Standard Webhooks v1}
  signature.window: {assumed: "300 s; the vendor says only that there is a window"}
  largest_body: {assumed: 90 kB}
  events: {assumed: "the whole wire format, which the vendor does not publish"}
