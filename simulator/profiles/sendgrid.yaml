name: sendgrid
title: SendGrid, Event Webhook
attempts: 11
timeout: 10s
waits: [1m, 2m, 5m, 10m, 20m, 40m, 90m, 3h, 6h, 12h]
success: 2xx
largest_body: 760000
batch: {open: "[", separator: ",\r\n", close: "]\r\n"}

# A timestamp is signed, but no window is asked for.
signature: {scheme: ecdsa-p256, signs: "{{ts}}{{body}}", encoding: base64}
headers:
  X-Twilio-Email-Event-Webhook-Timestamp: "{{ts}}"
  X-Twilio-Email-Event-Webhook-Signature: "{{signature}}"

# The account is the recipient.
ids: {event: "<mixed:22>", object: "<mixed:22>.filter0", account: "user<hex:12>@example.com"}
events:
  processed:
    state: processed
    json: &mail |
      {"email": "{{account}}", "event": "{{type}}", "sg_event_id": "{{event}}", "sg_message_id": "{{object}}",
       "smtp-id": "<{{object}}@example.com>", "timestamp": {{time:unix}} }
  delivered: {state: delivered, json: *mail}
roles:
  money: delivered
  lifecycle: [processed, delivered]

sources:
  docs: https://www.twilio.com/docs/sendgrid/for-developers/tracking-events/twilio-sendgrid-event-webhook-overview
  sdk: github.com/sendgrid/sendgrid-go, helpers/eventwebhook
facts:
  attempts: {assumed: "11; the vendor says only until 24 h after the event"}
  timeout: {assumed: 10 s}
  waits: {assumed: "growing from 1 min to 12 h"}
  success: {documented: docs}
  disable: {assumed: never}
  retry: {assumed: the same batch is signed afresh}
  signature: {documented: sdk}
  batch: {assumed: "a comma and CRLF between events; the closing CRLF is in the SDK's sample"}
  largest_body: {documented: docs}
  events: {documented: sdk}
  roles: {assumed: delivered follows processed}
