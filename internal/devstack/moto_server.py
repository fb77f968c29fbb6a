"""Serves moto at the host and port of the command line.

moto's own server takes a new connection and a new thread for each request, which costs more than most
requests do. This one keeps both. Its only client is the proxy, which sends each body whole, with its length.
"""

import io
import os
import socketserver
import sys
import traceback
from urllib.parse import unquote

from moto.moto_server.werkzeug_app import DomainDispatcherApplication, create_backend_app

HOST, PORT = sys.argv[1:]
os.environ["MOTO_PORT"] = PORT
application = DomainDispatcherApplication(create_backend_app)


class Connection(socketserver.StreamRequestHandler):
    disable_nagle_algorithm = True

    def handle(self):
        while line := self.rfile.readline():
            self.wfile.write(answer(self.read_request(line)))

    def read_request(self, line):
        method, target, protocol = line.decode("latin-1").split()
        path, _, query = target.partition("?")
        environ = {
            "REQUEST_METHOD": method, "SCRIPT_NAME": "", "PATH_INFO": unquote(path, "latin-1"), "QUERY_STRING": query,
            "RAW_URI": target, "SERVER_NAME": HOST, "SERVER_PORT": PORT, "SERVER_PROTOCOL": protocol,
            "REMOTE_ADDR": self.client_address[0], "wsgi.url_scheme": "http", "wsgi.errors": sys.stderr,
        }
        while header := self.rfile.readline().decode("latin-1").strip():
            name, _, value = header.partition(":")
            key = name.upper().replace("-", "_")
            if key not in ("CONTENT_TYPE", "CONTENT_LENGTH"):
                key = "HTTP_" + key
            environ[key] = f"{environ[key]},{value.strip()}" if key in environ else value.strip()
        environ["wsgi.input"] = io.BytesIO(self.rfile.read(int(environ.get("CONTENT_LENGTH", 0))))
        return environ


def answer(environ):
    head = []

    def start(status, headers, _error=None):
        head[:] = [f"HTTP/1.1 {status}", *(f"{name}: {value}" for name, value in headers)]

    try:
        body = b"".join(application(environ, start))
    except Exception:
        traceback.print_exc()
        start("500 Internal Server Error", [])
        body = b""
    if environ["REQUEST_METHOD"] != "HEAD":  # The answer to that has the length of an object.
        head[:] = [line for line in head if not line.lower().startswith("content-length:")]
        head.append(f"Content-Length: {len(body)}")
    return "\r\n".join([*head, "", ""]).encode("latin-1") + body


class Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = daemon_threads = True
    request_queue_size = 128


Server((HOST, int(PORT)), Connection).serve_forever()
