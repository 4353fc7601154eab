name: echonova
title: EchoNova audio jobs, signed as since 2026-11-10
extends: echonova-v1
signature: {key: base64, signs: "{{event}}.{{ts}}.{{body}}", encoding: base64, prefix: "v1,", separator: " ", overlap: 24h}
headers:
  X-Webhook-Timestamp: null
  X-Webhook-Signature: null
  webhook-id: "{{event}}"
  webhook-timestamp: "{{ts}}"
  webhook-signature: "{{signature}}"
ids: {event: msg_}

sources:
  sdk: https://github.com/echonova-ai-solutions/echonova-sdks, spec/webhooks.json v2
facts:
  signature: {documented: sdk}
  rotation: {documented: sdk}
  repeats: {assumed: each spending.exhausted has an id of its own}
