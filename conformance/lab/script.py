"""Steps that a case makes up as it goes, kept so that a failure can print them as a case body."""

from conformance.lab.lab import Lab
from conformance.model import history as h
from conformance.model import share


class Script:
    def __init__(self, lab: Lab) -> None:
        self._lab = lab
        self._names: dict[str, object] = {**vars(share), "lab": lab}

    def do(self, line: str) -> None:
        """Runs one line of a case body. What is printed later is thus the very text that ran."""
        self._lab.harness[2].recorder.record(h.Scripted(line))
        exec(line, self._names)
