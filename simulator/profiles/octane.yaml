name: octane
title: Octane, fleet fuel cards
attempts: 3
timeout: 500ms
waits: [5s, 10s]
success: 2xx
disable: {failures: 50, after: 3d}
largest_body: 90000
id_per_endpoint: true
api: {record: data.transaction, list: /v1/transactions, link_life: 24h, pulled_link_life: 1h}

signature: {scheme: hmac-sha256, signs: "{{ts}}.{{body}}", encoding: hex, window: 300s}
headers:
  X-Octane-Delivery: "{{event}}"
  X-Octane-Timestamp: "{{ts}}"
  X-Octane-Signature: "{{signature}}"

ids: {event: evt_, object: txn_, account: card_}
amount: {decimals: 6}
events:
  transaction.confirmed:
    json: &transaction |
      {"id": "{{event}}", "type": "{{type}}", "data": {"transaction": {
        "id": "{{object}}", "card_id": "{{account}}", "status": "CONFIRMED",
        "fees": {"total_amount": "{{amount}}"}, "correction_reference_id": {{parent}},
        "created_at": "{{time:ms}}", "confirmed_at": "{{time:ms}}",
        "images": ["{{link}}"]}}}
  refund:
    type: transaction.confirmed
    json: *transaction
roles:
  money: transaction.confirmed
  refund: refund
  lifecycle: [transaction.confirmed, transaction.confirmed, transaction.confirmed]
  lifecycle_of: account

crash_advice: >-
  Octane advises handing the event to a background task and answering with no database write first.
  With the task in memory, that loses acknowledged events in a crash, as does its sample, which
  inserts the id and processes in a second step. Use a durable queue, or reconcile by pull.

sources:
  docs: Octane's webhook documentation
facts:
  attempts: {documented: docs}
  timeout: {documented: docs}
  waits: {assumed: "5 s, then 10 s"}
  success: {documented: docs}
  disable: {documented: docs}
  re-enabling: {assumed: it resets the failure counter}
  retry: {documented: docs}
  event id: {documented: docs}
  signature: {assumed: "hex HMAC-SHA256 of ts.body in X-Octane-Signature, with X-Octane-Timestamp"}
  signature.window: {assumed: "300 s; the vendor says only to refuse stale timestamps"}
  largest_body: {assumed: 90 kB}
  api: {assumed: "the shape of the pull API, and its rate of 10 requests a second; its behaviour is documented"}
  amount: {documented: docs}
  events: {assumed: "the names type, card_id, status and images; amounts as strings; a refund's amount is negative"}
  roles: {assumed: "the lifecycle is several transactions of one card, and its state is the id of the latest"}
