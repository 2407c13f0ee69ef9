"""Streamable HTTP on a fixed port. It reads a file from its working folder."""

from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import relay


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        reply = relay.answer(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(reply.encode())


if __name__ == "__main__":
    Path("relay.py").read_text()
    HTTPServer(("127.0.0.1", 8123), Handler).serve_forever()
