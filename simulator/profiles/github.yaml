name: github
title: GitHub, workflow runs
attempts: 1
timeout: 10s
success: 2xx
largest_body: 256000

signature: {scheme: hmac-sha256, signs: "{{body}}", encoding: hex, prefix: "sha256="}
headers:
  User-Agent: GitHub-Hookshot/dejahook
  X-GitHub-Event: "{{type}}"
  X-GitHub-Delivery: "{{event}}"
  X-GitHub-Hook-ID: "1"
  X-GitHub-Hook-Installation-Target-Type: repository
  X-GitHub-Hook-Installation-Target-ID: "{{account}}"
  X-Hub-Signature: "sha1={{signature:hmac-sha1}}"
  X-Hub-Signature-256: "{{signature}}"

ids: {event: uuid, object: long, account: integer}
values: {owner: acme, repository: shop, branch: main, conclusion: ""}
events:
  workflow_run.requested:
    type: workflow_run
    state: queued
    values: {action: requested}
    json: &run |
      {"action": "{{action}}",
       "workflow_run": {"id": {{object}}, "name": "CI", "display_title": "{{text}}", "head_branch": "{{branch}}",
         "head_sha": "4b825dc642cb6eb9a060e54bf8d69288fbee4904", "path": ".github/workflows/ci.yml",
         "run_number": 1, "run_attempt": 1, "event": "push", "status": "{{state}}", "conclusion": {{conclusion}},
         "workflow_id": 1, "html_url": "https://github.example/{{owner}}/{{repository}}/actions/runs/{{object}}",
         "pull_requests": [], "created_at": "2026-01-01T00:00:00Z", "updated_at": "{{time}}",
         "actor": {"login": "{{owner}}", "id": 1, "type": "User"}},
       "workflow": {"id": 1, "name": "CI", "path": ".github/workflows/ci.yml", "state": "active"},
       "repository": {"id": {{account}}, "name": "{{repository}}", "full_name": "{{owner}}/{{repository}}",
         "private": false, "default_branch": "main", "owner": {"login": "{{owner}}", "id": 1, "type": "User"}},
       "sender": {"login": "{{owner}}", "id": 1, "type": "User"}}
  workflow_run.in_progress: {type: workflow_run, state: in_progress, values: {action: in_progress}, json: *run}
  workflow_run.completed: {type: workflow_run, state: completed, values: {action: completed, conclusion: success}, json: *run}
  ping:
    json: '{"zen": "Send it twice.", "hook_id": {{object}}, "hook": {"id": {{object}}, "type": "Repository", "active": true, "events": ["workflow_run"]}}'
roles:
  handshake: ping
  money: workflow_run.completed
  lifecycle: [workflow_run.requested, workflow_run.in_progress, workflow_run.completed]

sources:
  payloads: https://docs.github.com/en/webhooks/webhook-events-and-payloads
  validating: https://docs.github.com/en/webhooks/using-webhooks/validating-webhook-deliveries
  practices: https://docs.github.com/en/webhooks/using-webhooks/best-practices-for-using-webhooks
  failures: https://docs.github.com/en/webhooks/using-webhooks/handling-failed-webhook-deliveries
  troubleshooting: https://docs.github.com/en/webhooks/testing-and-troubleshooting-webhooks/troubleshooting-webhooks
facts:
  attempts: {documented: failures}
  timeout: {documented: practices}
  success: {documented: troubleshooting}
  redirects: {assumed: not followed}
  disable: {assumed: never}
  event id: {documented: practices}
  signature: {documented: validating}
  handshake: {assumed: a ping follows the hook's creation}
  headers: {documented: payloads}
  largest_body: {assumed: "256 kB for a workflow run; the cap on any event is 25 MB"}
  events: {assumed: "a subset of the fields of workflow_run"}
