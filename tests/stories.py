"""Writes a history out by hand, an event a line. A pod's UID is its name."""

from dataclasses import replace

from conformance.audit.judge import judge
from conformance.files import bundled
from conformance.model import history as h
from conformance.model.grant import Promise
from conformance.model.share import Container

NODE = "a"


class Story:
    def __init__(self, hardware):
        self.events = []
        self.hardware = bundled.hardware(hardware, NODE) if isinstance(hardware, str) else hardware
        self._seen, self._containers = {}, {}
        self.add(h.Inventory(NODE, self.hardware), h.NodeSeen(NODE), h.CaseBegan())

    @property
    def now(self):
        return float(len(self.events))

    def add(self, *events):
        """Each event comes one second, and unless it says otherwise one revision, after the last."""
        for event in events:
            revision = {"revision": len(self.events)} if getattr(event, "revision", None) == 0 else {}
            self.events.append(replace(event, at=self.now + 1, **revision))

    def submit(self, pod, *asks, **seen):
        containers = [ask if isinstance(ask, Container) else Container(ask) for ask in asks]
        self._containers[pod] = tuple(replace(each, name=f"c{index}") for index, each in enumerate(containers))
        self._seen[pod] = h.PodSeen(pod, scheduler="theirs")
        self.add(h.PodCreated(pod, pod, self._containers[pod]))
        self.see(pod, **seen)

    def see(self, pod, **changes):
        self._seen[pod] = replace(self._seen[pod], **{"revision": 0, **changes})
        self.add(self._seen[pod])

    def refuse(self, pod):
        self.see(pod, refusal="Unschedulable", words="no free device")

    def bind(self, pod, *promised):
        self.see(pod, node=NODE, refusal="", words="", gated=False)
        if promised:
            self.add(h.Promised(pod, Promise(tuple(map(tuple, promised)))))

    def start(self, pod, *grant, container=0):
        self.add(h.ContainerStarted(f"{pod}/{container}", pod, f"c{container}", NODE, grant))
        self.see(pod, phase="Running", admitted=True)

    def stop(self, pod, container=0):
        self.add(h.ContainerEnded(f"{pod}/{container}"))

    def run(self, pod, share, *grant):
        self.submit(pod, share)
        self.place(pod, *grant)

    def place(self, pod, *grant):
        self.bind(pod, grant)
        self.start(pod, *grant)
        self.expect(h.Expect.RUNS, pod)

    def queue(self, pod, share):
        self.submit(pod, share)
        self.refuse(pod)
        self.expect(h.Expect.WAITS, pod)

    def finish(self, pod, phase="Succeeded"):
        self.stop(pod)
        self.see(pod, phase=phase)

    def expect(self, what, pod, *, met=True, since=None, detail=""):
        self.add(h.Expected(what, pod, met, self.now if since is None else since, detail))

    def judged(self):
        return judge([*self.events, h.Finished(at=self.now + 1)])

    @property
    def outcome(self):
        """The kinds of violation, or else the verdict."""
        judgement = self.judged()
        return ", ".join(dict.fromkeys(violation.kind for violation in judgement.violations)) or judgement.verdict
