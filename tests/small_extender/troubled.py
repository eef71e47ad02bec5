"""The small extender, with a bug that the name of a pod sets off. One run can thus show them all."""

import os
import sys
import threading

from extender import Extender, serve


class Troubled(Extender):
    def filter(self, call):
        name = call["Pod"]["metadata"]["name"]
        if name in ("crash", "hang"):
            print(f"last words before the {name}", file=sys.stderr, flush=True)
            os._exit(7) if name == "crash" else threading.Event().wait()
        return super().filter(call)

    def holds(self, pod):
        return pod["metadata"]["name"] != "forgotten" and super().holds(pod)


serve(Troubled())
