name: svix
title: Svix
extends: standard-webhooks
attempts: 8
timeout: 15s
waits: [5s, 5m, 30m, 2h, 5h, 10h, 10h]
success: 2xx
retry: {after: false, stop_header: {webhook-delivery: abort-message}}
disable: {after: 5d, status: 0, header: {webhook-delivery: disable}}
headers:
  webhook-id: null
  webhook-timestamp: null
  webhook-signature: null
  User-Agent: Svix-Webhooks/1.44.0
  svix-id: "{{event}}"
  svix-timestamp: "{{ts}}"
  svix-signature: "{{signature}}"

sources:
  retries: https://docs.svix.com/retries
  verifying: https://docs.svix.com/receiving/verifying-payloads/how-manual
  control: https://docs.svix.com/receiving/delivery-control
  sdk: github.com/svix/svix-webhooks
facts:
  attempts: {documented: retries}
  timeout: {documented: retries}
  waits: {documented: retries}
  success: {documented: retries}
  retry: {documented: control}
  disable: {assumed: "5 days from the first failed delivery; the vendor starts counting only after several"}
  signature: {documented: verifying}
  signature.window: {documented: verifying}
  signature.overlap: {assumed: null, documented: sdk}
  largest_body: {documented: null, assumed: 20 kB}
  events: {assumed: "invoices; Svix sends whatever its customer gives it"}
