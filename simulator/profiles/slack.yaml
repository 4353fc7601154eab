name: slack
title: Slack, Events API
attempts: 4
timeout: 3s
waits: [100ms, 1m, 5m]
success: 2xx
redirects: 2
retry:
  headers: {x-slack-retry-num: "{{retry}}", x-slack-retry-reason: "{{reason}}"}
  reasons: {timed-out: http_timeout, refused: http_error, unreachable: connection_failed, broken: unknown_error, tls: ssl_error, redirects: too_many_redirects}
  stop_header: {x-slack-no-retry: "1"}
largest_body: 60000

signature: {scheme: hmac-sha256, signs: "v0:{{ts}}:{{body}}", encoding: hex, prefix: "v0=", window: 5m}
headers:
  X-Slack-Request-Timestamp: "{{ts}}"
  X-Slack-Signature: "{{signature}}"

# A message is known by its ts, which is therefore the object.
ids: {event: "Ev<upper:11>", object: "17<digits:8>.<digits:6>", account: "C<upper:10>"}
values: {token: verification-token, team: T0000000001, app: A0000000001, user: U0000000001}
events:
  message:
    state: posted
    json: |
      {"type": "event_callback", "token": "{{token}}", "team_id": "{{team}}", "api_app_id": "{{app}}",
       "event_id": "{{event}}", "event_time": {{time:unix}}, "event_context": "EC{{event}}",
       "authorizations": [{"team_id": "{{team}}", "user_id": "U0000000000", "is_bot": true}],
       "event": {"type": "{{type}}", "channel": "{{account}}", "channel_type": "channel", "user": "{{user}}",
         "text": "{{text}}", "ts": "{{object}}", "event_ts": "{{object}}"}}
  url_verification:
    echo: object
    ids: {object: "<mixed:40>"}
    json: '{"token": "{{token}}", "challenge": "{{object}}", "type": "url_verification"}'
roles: {money: message, inbound: message, handshake: url_verification}

sources:
  docs: https://docs.slack.dev/apis/events-api/
  handshake: https://api.slack.com/events/url_verification
  sdk: slackapi/python-slack-sdk, slack_sdk/signature
facts:
  attempts: {documented: docs}
  timeout: {documented: docs}
  waits: {assumed: "100 ms, 1 min and 5 min, each from the failure before; the vendor says almost at once, 1 min and 5 min"}
  success: {documented: docs}
  redirects: {assumed: "two hops, as documented, and the POST and its body survive them"}
  retry: {documented: docs}
  disable: {assumed: "never, as for an app under 1,000 events an hour"}
  event id: {assumed: "it stays the same on a retry, which is signed afresh"}
  signature: {documented: sdk}
  signature.window: {documented: sdk}
  handshake: {documented: handshake}
  largest_body: {assumed: 60 kB}
  events: {assumed: the fields of the inner message}
