name: twilio
title: Twilio, message status callbacks
attempts: 2
timeout: 15s
waits: [0s]
success: 2xx
redirects: 2
retry: {on: unreachable}

signature: {scheme: hmac-sha1, signs: "{{url}}{{form}}", encoding: base64}
content_type: application/x-www-form-urlencoded
headers:
  I-Twilio-Idempotency-Token: "{{event}}"
  X-Twilio-Signature: "{{signature}}"

ids: {event: uuid, object: "SM<hex:32>", account: "AC<hex:32>"}
events:
  message.queued:
    state: queued
    body: &status "AccountSid={{account}}&ApiVersion=2010-04-01&From=%2B15555550100&To=%2B15555550199&MessageSid={{object}}&MessageStatus={{state}}&SmsSid={{object}}&SmsStatus={{state}}"
  message.sent: {state: sent, body: *status}
  message.delivered: {state: delivered, body: *status}
roles:
  money: message.delivered
  lifecycle: [message.queued, message.sent, message.delivered]

sources:
  overrides: https://www.twilio.com/docs/usage/webhooks/webhooks-connection-overrides
  status: https://www.twilio.com/docs/messaging/guides/track-outbound-message-status
  sdk: github.com/twilio/twilio-go, client/request_validator.go
facts:
  attempts: {documented: overrides}
  timeout: {documented: overrides}
  waits: {assumed: none}
  success: {assumed: "any 2xx; the vendor asks for 200, and its sample answers 204"}
  redirects: {assumed: two hops are followed}
  retry: {documented: overrides}
  disable: {assumed: never}
  event id: {assumed: I-Twilio-Idempotency-Token is the same on every attempt}
  signature: {documented: sdk}
  events: {documented: status}
  event names: {assumed: "they are this profile's own, as Twilio sends only MessageStatus; so are the fields To and ApiVersion"}
