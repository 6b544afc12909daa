"""A real HTTP server on loopback that follows Tarinoi's documented API.

with ApiServer(documents) as server:
    set_token(server.address, server.token)
    server.put(npc("a", text="Changed"), draft=True)
    server.script.append(reply(503, {"Retry-After": "0"}))
"""

import json
import threading
from bisect import bisect_right
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

from tarinoi_debugger.formats.tarinoi.documents import COMMITTED, UNCOMMITTED

TOKEN = "made-up-token-0123456789"
PATH = "/api/v1/studio/ferry/documents"


class ApiServer:
    """Each entry of `script` answers one request instead of the API; None lets the API answer it."""

    def __init__(self, documents=(), *, page_size=500, tls=None):
        self.token, self.page_size = TOKEN, page_size
        self.script, self.requests = [], []
        self.stalled, self.released = threading.Event(), threading.Event()
        self._rows, self._feed, self._last_key, self._lock = {}, [], 0, threading.Lock()
        self.put(*documents)
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.api = self
        if tls:
            self._http.socket = tls.wrap_socket(self._http.socket, server_side=True)
        self.origin = f"{'https' if tls else 'http'}://127.0.0.1:{self._http.server_port}"
        self.address = self.origin + PATH

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        """From here on, there is no network."""
        self.released.set()
        self._http.shutdown()
        self._http.server_close()

    def put(self, *documents, draft=False, **fields):
        """Add or replace rows, as an edit in Tarinoi does. `fields` go on each envelope: `is_tombstone=True`."""
        with self._lock:
            for document in documents:
                self._last_key += 1
                layer = UNCOMMITTED if draft else document.get("layer_id") or COMMITTED
                row = {**document, **fields, "layer_id": layer, "update_key": self._last_key}
                key = row["document_id"], row.get("collection_id"), layer
                self._rows[key] = self._last_key, json.dumps(row).encode() + b"\n"
            self._feed = sorted(self._rows.values())

    def page(self, cursor):
        feed = self._feed
        first = bisect_right(feed, cursor, key=lambda row: row[0])
        rows = feed[first : first + self.page_size]
        more = b'{"cursor": %d}\n' % rows[-1][0] if first + len(rows) < len(feed) else b""
        return b"".join(line for _, line in rows) + more

    @property
    def cursors(self):
        """What each request so far asked for."""
        return [request["cursor"] for request in self.requests]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # Clients are cancelled and killed on purpose.
            super().handle()

    def do_GET(self):
        api, url = self.server.api, urlsplit(self.path)
        self.cursor = parse_qs(url.query).get("cursor", [None])[0]
        api.requests.append({"target": self.path, "cursor": self.cursor, "headers": dict(self.headers)})
        if api.script and (scripted := api.script.pop(0)):
            scripted(self)
        elif self.headers["Authorization"] != f"Bearer {api.token}":
            self.answer(401)
        elif url.path != PATH:
            self.answer(404)
        else:
            self.answer(200, self.page())

    def page(self):
        return self.server.api.page(int(self.cursor or 0))

    def answer(self, status, body=b"", headers=None):
        self.send_response(status)
        for name, value in (
            {"Content-Type": "application/x-ndjson", "Content-Length": len(body)} | (headers or {})
        ).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def reply(status, headers=None, body=b""):
    return lambda request: request.answer(status, body, headers)


def cut_off(request):
    """The connection drops in the middle of a page."""
    page = request.page()
    request.answer(200, page[: len(page) * 2 // 3], {"Content-Length": len(page)})
    request.close_connection = True


def stall(request):
    """Part of a page, then silence until `released` is set."""
    cut_off(request)
    request.server.api.stalled.set()
    request.server.api.released.wait(60)
