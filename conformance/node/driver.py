"""The socket through which a target's own node agent sees the silicon. `docs/targets.md` has the protocol."""

import json
import socket
import threading
from dataclasses import asdict
from functools import cache
from pathlib import Path
from socketserver import StreamRequestHandler, ThreadingUnixStreamServer
from typing import Any

from conformance.model.grant import Part
from conformance.model.hardware import Hardware
from conformance.node.silicon import DriverError, Silicon


@cache
def _described(hardware: Hardware) -> dict[str, Any]:
    """Agents poll for it."""
    return asdict(hardware)


def _slice(part: Part) -> dict[str, Any]:
    return {"id": part.slice, "device": part.device, "profile": part.profile, "start": part.units[0]}


def _answer(silicon: Silicon, line: bytes) -> dict[str, Any]:
    try:
        match json.loads(line):
            case {"op": "inventory"}:
                return {"hardware": _described(silicon.hardware), "slices": [_slice(part) for part in silicon.slices]}
            case {"op": "create", "device": str(device), "profile": str(profile), "start": int(start)}:
                return _slice(silicon.make_slice(device, profile, start))
            case {"op": "destroy", "id": str(slice_id)}:
                silicon.destroy_slice(slice_id)
                return {}
        return {"error": "not an inventory, create or destroy request"}
    except (DriverError, ValueError) as error:
        return {"error": str(error)}


class DriverSocket:
    def __init__(self, path: Path, silicon: Silicon) -> None:
        class Handler(StreamRequestHandler):
            def handle(self) -> None:
                for line in self.rfile:
                    self.wfile.write(json.dumps(_answer(silicon, line)).encode() + b"\n")

        class Server(ThreadingUnixStreamServer):
            daemon_threads = True

            def handle_error(self, request: object, client_address: object) -> None:
                """A client that is killed in mid-request is part of many cases."""

        self._path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        self._server = Server(str(path), Handler)
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def close(self) -> None:
        # This wakes the server, which would otherwise notice only at its next poll.
        self._server.socket.shutdown(socket.SHUT_RDWR)
        self._server.shutdown()
        self._server.server_close()
        self._path.unlink(missing_ok=True)
