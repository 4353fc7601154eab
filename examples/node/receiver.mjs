// A correct receiver for EchoNova's webhooks, on Node's standard library.
// Its store is an append-only journal: one line is both the key and the effect. That suits one
// process; replicas need a database that they share.
import { createHmac, timingSafeEqual } from "node:crypto";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";

/** @typedef {{type: string, id: string, seconds?: number}} Entry */

const JOURNAL = "journal.log";
const MAX_BODY = 1 << 20;
const REPLAY_WINDOW = 300;
const SECRET = process.env.WEBHOOK_SECRET;
if (!SECRET) throw new Error("WEBHOOK_SECRET is not set");

/** @type {Map<string, Entry>} */
const entries = new Map();
/** @param {Entry} entry */
const remember = (entry) => entries.set(`${entry.type} ${entry.id}`, entry);
if (existsSync(JOURNAL)) {
  readFileSync(JOURNAL, "utf8").split("\n").filter(Boolean).forEach((line) => remember(JSON.parse(line)));
}

/**
 * @param {import("node:http").IncomingHttpHeaders} headers
 * @param {Buffer} body
 * @returns {boolean}
 */
function authentic(headers, body) {
  const timestamp = String(headers["x-webhook-timestamp"]);
  const given = Buffer.from(String(headers["x-webhook-signature"]));
  const expected = Buffer.from(createHmac("sha256", SECRET).update(`${timestamp}.`).update(body).digest("hex"));
  const fresh = Math.abs(Date.now() / 1000 - Number(timestamp)) <= REPLAY_WINDOW;
  // timingSafeEqual throws on unequal lengths, which would end the process.
  return fresh && given.length === expected.length && timingSafeEqual(given, expected);
}

/**
 * Nothing is awaited between the look and the write, so no copy can come between them.
 * @param {string} type
 * @param {{jobId?: string, apiKeyId: string, durationSeconds?: number}} event
 * @returns {void}
 */
function apply(type, event) {
  // EchoNova sends no event id. A real app would add the billing cycle to a spending event's key.
  const entry = { type, id: event.jobId ?? event.apiKeyId, seconds: event.durationSeconds };
  if (entries.has(`${type} ${entry.id}`)) return;
  appendFileSync(JOURNAL, JSON.stringify(entry) + "\n", { flush: true });
  remember(entry);
}

createServer((request, response) => {
  const url = new URL(request.url, "http://localhost");
  if (request.method === "GET") {
    const id = url.searchParams.get("id");
    const spending = ["exhausted", "warning"].find((state) => entries.has(`spending.${state} ${id}`));
    response.end(JSON.stringify({ spending: spending ?? null }));
    return;
  }
  /** @type {Buffer[]} */
  const chunks = [];
  let size = 0;
  request.on("data", (chunk) => ((size += chunk.length) > MAX_BODY ? request.destroy() : chunks.push(chunk)));
  request.on("end", () => {
    const body = Buffer.concat(chunks);
    if (!authentic(request.headers, body)) return response.writeHead(401).end("bad signature");
    apply(String(request.headers["x-webhook-event"]), JSON.parse(body.toString()));
    response.writeHead(204).end();
  });
}).listen(Number(process.env.PORT ?? 8080), "127.0.0.1");
