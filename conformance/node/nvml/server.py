"""The socket that answers one node's NVML calls. `c/request.c` has the protocol."""

import socket
import struct
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from conformance.node.nvml.abi import Status
from conformance.node.nvml.calls import NvmlError, Results, answered_by
from conformance.node.nvml.devices import Devices
from conformance.node.nvml.events import Events
from conformance.node.nvml.handles import Handles
from conformance.node.nvml.mig import Mig
from conformance.node.silicon import Silicon


def _reply(status: Status, results: Results = ()) -> bytes:
    sized = [struct.pack("I", len(result)) + result for result in map(bytes, results)]
    return b"".join([struct.pack("I", status), *sized])


class NvmlSocket:
    def __init__(self, path: Path, silicon: Silicon, on_error: Callable[[Exception], None]) -> None:
        """`on_error` hears of a bug of ours on a background thread."""
        handles = Handles(silicon)
        self._path = path
        self._silicon = silicon
        self._on_error = on_error
        self._events = Events(handles)
        self._functions = answered_by(Devices(silicon, handles), Mig(silicon, handles), self._events)
        self._callers: dict[socket.socket, threading.Thread] = {}
        self._closed = False
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        self._listener = socket.create_server(str(path), family=socket.AF_UNIX)
        silicon.xid_listeners.append(self._events.raise_xid)
        self._acceptor = threading.Thread(target=self._accept, daemon=True)
        self._acceptor.start()

    def close(self) -> None:
        """Once this returns, no call can change the silicon. Callers get NVML_ERROR_DRIVER_NOT_LOADED."""
        if self._closed:
            return
        self._closed = True
        self._silicon.xid_listeners.remove(self._events.raise_xid)
        self._listener.shutdown(socket.SHUT_RDWR)
        self._acceptor.join()
        self._listener.close()
        self._path.unlink(missing_ok=True)
        self._events.close()
        for caller, thread in self._callers.copy().items():
            with suppress(OSError):
                caller.shutdown(socket.SHUT_RDWR)
            thread.join()

    def _accept(self) -> None:
        try:
            while True:
                caller, _ = self._listener.accept()
                thread = threading.Thread(target=self._serve, args=[caller], daemon=True)
                self._callers[caller] = thread
                thread.start()
        except Exception as error:
            if not self._closed:
                self._on_error(error)

    def _serve(self, caller: socket.socket) -> None:
        # A caller that is killed in mid-request is part of many cases.
        with suppress(OSError), caller, caller.makefile("rb") as stream:
            if request := stream.read():
                caller.sendall(self._answer(request), socket.MSG_NOSIGNAL)
        del self._callers[caller]

    def _answer(self, request: bytes) -> bytes:
        try:
            head, has_text, text = request.decode(errors="replace").partition("\n")
            function, *numbers = head.split()
            arguments = [text] if has_text else [int(number) for number in numbers]
            return _reply(Status.SUCCESS, self._functions[function](*arguments))
        except NvmlError as refusal:
            return _reply(refusal.status, refusal.results)
        except Exception as error:
            self._on_error(error)
            return _reply(Status.UNKNOWN)
