"""JSON over HTTP."""

import json
import logging
import ssl
from collections.abc import Callable, Mapping
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer

from conformance.reference.kube import Obj, TryAgainError


def serve(address: str, routes: Mapping[str, Callable[[Obj], Obj]], tls: tuple[str, str] | None = None) -> None:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            call = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            try:
                answer = routes[self.path.partition("?")[0]](call)
            except TryAgainError as error:
                logging.warning("%s: %s", self.path, error)
                answer = {"Error": str(error)}
            body = json.dumps(answer).encode()
            self.send_response_only(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    class Server(ThreadingTCPServer):
        allow_reuse_address = daemon_threads = True
        request_queue_size = 128

    host, _, port = address.rpartition(":")
    server = Server((host, int(port)), Handler)
    if tls:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(*tls)
        server.socket = context.wrap_socket(server.socket, server_side=True)
    logging.info("listening on %s", address)
    server.serve_forever()
