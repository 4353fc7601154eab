"""A correct receiver for IOSOR's webhooks, on Python's standard library.

Its work is a few rows in its own database, so the key and the work share one transaction.
"""

import base64
import hashlib
import hmac
import json
import os
import sqlite3
import threading
import time
from decimal import Decimal
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import TypedDict

KEY: bytes = base64.b64decode(os.environ["WEBHOOK_SECRET"].removeprefix("whsec_"))
RANKS: dict[str, int] = {"message.queued": 1, "message.sent": 2, "message.delivered": 3}
MAX_BODY: int = 1 << 20
REPLAY_WINDOW: int = 300

lock: threading.Lock = threading.Lock()
db: sqlite3.Connection = sqlite3.connect("app.db", check_same_thread=False)
db.executescript("""
    pragma journal_mode = wal;
    create table if not exists seen (event_id text primary key);
    create table if not exists ledger (message_id text primary key, cents integer not null);
    create table if not exists inbox (message_id text primary key);
    create table if not exists wallets (account_id text primary key, cents integer not null);
    create table if not exists messages (id text primary key, status text not null, rank integer not null);
""")


class Data(TypedDict):
    message_id: str
    account_id: str
    status: str
    amount: str


class Event(TypedDict):
    id: str
    type: str
    data: Data


def authentic(headers: Message, body: bytes) -> bool:
    timestamp = headers.get("webhook-timestamp", "")
    if not timestamp.isdecimal() or abs(time.time() - int(timestamp)) > REPLAY_WINDOW:
        return False
    signed = f"{headers.get('webhook-id', '')}.{timestamp}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, hashlib.sha256))
    return any(hmac.compare_digest(expected, given.encode()) for given in headers.get("webhook-signature", "").split())


def apply(event: Event) -> None:
    kind = event["type"]
    with lock, db:
        if db.execute("insert or ignore into seen values (?)", [event["id"]]).rowcount == 0:
            return
        if kind == "message.received":
            db.execute("insert into inbox values (?)", [event["data"]["message_id"]])
        if kind in RANKS:
            db.execute(
                "insert into messages values (?, ?, ?) on conflict do update"
                " set status = excluded.status, rank = excluded.rank where excluded.rank > rank",
                [event["data"]["message_id"], event["data"]["status"], RANKS[kind]],
            )
        if kind == "message.delivered":
            cents = int(Decimal(event["data"]["amount"]) * 100)
            db.execute("insert into ledger values (?, ?)", [event["data"]["message_id"], cents])
            db.execute(
                "insert into wallets values (?, ?) on conflict do update set cents = cents + excluded.cents",
                [event["data"]["account_id"], -cents],
            )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(min(max(int(self.headers.get("Content-Length", 0)), 0), MAX_BODY))
        if not authentic(self.headers, body):
            self.send_error(401, "bad signature")
            return
        apply(json.loads(body))
        self.send_response(204)
        self.end_headers()


class Server(ThreadingHTTPServer):
    request_queue_size = 128  # the default of 5 drops connections in a burst


Server(("127.0.0.1", int(os.environ.get("PORT", 8080))), Handler).serve_forever()
