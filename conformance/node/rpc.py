"""gRPC on Unix sockets, from the `.proto` files beside this module. A handler returns its reply as a dict."""

import os
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any

# Read when grpc is imported. With fork support on, children started beside its threads sometimes die.
os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")

import grpc
from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.descriptor_pool import DescriptorPool
from google.protobuf.message_factory import GetMessageClass
from grpc_tools import protoc

from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError

Reply = dict[str, Any]
Handler = Callable[[Any], Reply | None]
Streamer = Callable[[Callable[[], bool]], Iterator[Reply]]
"""Yields replies for as long as its argument says that the caller listens."""
MAX_SOCKET_PATH = 107
_compiling = threading.Lock()


class RpcRefusalError(Exception):
    """Raised by a handler to answer with an error."""

    def __init__(self, message: str, *, not_found: bool = False) -> None:
        super().__init__(message)
        self.code = grpc.StatusCode.NOT_FOUND if not_found else grpc.StatusCode.UNKNOWN


@cache
def _pool() -> DescriptorPool:
    folder = Path(__file__).with_name("proto")
    with tempfile.NamedTemporaryFile() as out:
        names = [path.name for path in folder.glob("*.proto")]
        if protoc.main(["protoc", f"-I{folder}", f"--descriptor_set_out={out.name}", *names]):
            raise HarnessError(f"cannot compile the files in {folder}")
        files = FileDescriptorSet.FromString(out.read()).file
    pool = DescriptorPool()
    for file in files:
        pool.Add(file)
    return pool


def _methods(service: str) -> Any:
    with _compiling:
        return _pool().FindServiceByName(service).methods_by_name


class RpcServer:
    """A method without a handler answers with an empty message. A handler's own bug is passed to `on_error`."""

    def __init__(
        self,
        path: Path,
        services: Mapping[str, Mapping[str, Handler | Streamer]],
        on_error: Callable[[Exception], None],
    ) -> None:
        if len(bytes(path)) > MAX_SOCKET_PATH:
            raise HarnessError(f"the socket path {path} is over {MAX_SOCKET_PATH} bytes; set a shorter TMPDIR")
        self._on_error = on_error
        # Threads are made on demand, and a container that stops slowly keeps one for itself.
        self._threads = ThreadPoolExecutor(256)
        self._server = grpc.server(self._threads)
        for service, handlers in services.items():
            methods = {name: self._wrap(method, handlers.get(name)) for name, method in _methods(service).items()}
            self._server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler(service, methods)])
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        self._server.add_insecure_port(f"unix:{path}")
        self._server.start()

    def stop(self) -> None:
        self._server.stop(None).wait()
        self._threads.shutdown(wait=False)

    def _wrap(self, method: Any, handler: Any) -> "grpc.RpcMethodHandler[Any, Any]":
        request, reply = GetMessageClass(method.input_type), GetMessageClass(method.output_type)

        def unary(message: Any, context: grpc.ServicerContext) -> Any:
            try:
                return reply(**(handler and handler(message)) or {})
            except RpcRefusalError as refusal:
                context.abort(refusal.code, str(refusal))
            except Exception as error:
                self._on_error(error)
                raise

        def stream(_: Any, context: grpc.ServicerContext) -> Iterator[Any]:
            return (reply(**fields) for fields in handler(context.is_active))

        if method.server_streaming:
            return grpc.unary_stream_rpc_method_handler(stream, request.FromString, reply.SerializeToString)
        return grpc.unary_unary_rpc_method_handler(unary, request.FromString, reply.SerializeToString)


def call(path: Path, service: str, name: str, fields: Reply) -> bool:
    """Makes one call, and says whether it succeeded."""
    request = GetMessageClass(_methods(service)[name].input_type)(**fields).SerializeToString()
    # A subchannel shared with earlier channels would keep their back-off.
    options = [("grpc.default_authority", "localhost"), ("grpc.use_local_subchannel_pool", 1)]
    with grpc.insecure_channel(f"unix:{path}", options=options) as channel:
        try:
            method: Any = channel.unary_unary(f"/{service}/{name}")
            method(request, timeout=Seconds.PLUGIN_CALL)
        except grpc.RpcError:
            return False
    return True
