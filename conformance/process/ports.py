"""TCP ports for the programs that we start."""

import errno
import socket
from itertools import count
from os import getpid

from conformance.model.deadlines import Seconds

# Below the kernel's ephemeral range, or an outgoing connection could take a port between its choice and its use.
_FIRST, _SPAN = 12000, 20000
_next = count(getpid() * 613)


def free_port(host: str = "127.0.0.1") -> int:
    while True:
        port = _FIRST + next(_next) % _SPAN
        with socket.socket() as probe:
            try:
                probe.bind((host, port))
            except OSError as error:
                if error.errno != errno.EADDRINUSE:
                    raise
            else:
                return port


def listening(host: str, port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(Seconds.READINESS_CALL)
        return probe.connect_ex((host, port)) == 0
