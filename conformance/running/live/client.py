"""`lab`, the command of the lab's shell. It passes its words to the worker, and needs nothing but Python itself."""

import os
import socket
import sys

if __name__ == "__main__":
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(os.environ["CONFORMANCE_LAB"])
        connection.sendall(" ".join(sys.argv[1:]).encode(errors="replace"))
        connection.shutdown(socket.SHUT_WR)
        status, _, said = connection.makefile(encoding="utf-8").read().partition("\n")
    print(said, end="", file=sys.stdout if status == "0" else sys.stderr)
    sys.exit(int(status or 3))
