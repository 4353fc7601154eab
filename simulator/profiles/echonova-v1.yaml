name: echonova-v1
title: EchoNova audio jobs, signed as before 2026-11-10
attempts: 3
timeout: 10s
waits: [5s, 10s]
success: 2xx
disable: {failures: 5, reset_on_save: true}
largest_body: 90000

signature: {scheme: hmac-sha256, signs: "{{ts}}.{{body}}", encoding: hex, window: 300s}
headers:
  X-Webhook-Event: "{{type}}"
  X-Webhook-Timestamp: "{{ts}}"
  X-Webhook-Signature: "{{signature}}"

# No event id is sent: an event is its name and its jobId or apiKeyId.
ids: {object: job_, account: key_}
amount: {decimals: 2}
events:
  job.completed:
    state: completed
    json: |
      {"jobId": "{{object}}", "apiKeyId": "{{account}}", "service": "tts", "durationSeconds": {{amount}},
       "text": "{{text}}", "audioUrl": "https://audio.echonova.example/{{object}}.wav"}
  job.failed:
    state: failed
    json: |
      {"jobId": "{{object}}", "apiKeyId": "{{account}}", "service": "tts", "error": "{{text}}"}
  spending.warning:
    state: warning
    json: |
      {"apiKeyId": "{{account}}", "apiKeyName": "Production", "creditsUsed": 800, "creditLimit": 1000, "percentageUsed": 80}
  spending.exhausted:
    state: exhausted
    json: |
      {"apiKeyId": "{{account}}", "apiKeyName": "Production", "creditsUsed": 100{{count}}, "creditLimit": 1000}
roles:
  money: job.completed
  repeating: spending.exhausted
  lifecycle: [spending.warning, spending.exhausted]

sources:
  page: a page on delivery, retries and failure that names no vendor
  sdk: https://github.com/echonova-ai-solutions/echonova-sdks, spec/webhooks.json v1
facts:
  vendor: {assumed: "the delivery page is EchoNova's, since its events, fields and numbers match their SDK"}
  attempts: {documented: page}
  timeout: {documented: page}
  waits: {documented: page}
  success: {documented: page}
  disable: {documented: page}
  retry: {documented: page}
  signature: {documented: sdk}
  signature.window: {documented: sdk}
  largest_body: {assumed: 90 kB}
  amount: {assumed: durationSeconds has up to two decimals}
  events: {documented: sdk}
  roles: {assumed: "job.completed costs money; exhausted follows warning; creditsUsed grows with each repeat"}
