"""Writes a history out by hand, an event a line. A pod's UID is its name."""

from dataclasses import replace

from conformance.audit.judge import judge
from conformance.audit.state import State
from conformance.devices.fit import placements
from conformance.devices.shapes import shape_of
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

    def submit(self, pod, *asks, only_on="", runs_once=False, shares_unknown=False, **seen):
        containers = [ask if isinstance(ask, Container) else Container(ask) for ask in asks]
        self._containers[pod] = tuple(replace(each, name=f"c{index}") for index, each in enumerate(containers))
        self._seen[pod] = h.PodSeen(pod, scheduler="theirs")
        self.add(h.PodCreated(pod, pod, self._containers[pod], "", None, only_on, runs_once, shares_unknown))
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


class Trial(Story):
    """A story under today's rules: it names its catalogue, says what the case does, and ends with the probe."""

    def __init__(self, hardware, **began):
        super().__init__(hardware)
        known = {"case": "story", "revision": 1, "target": "theirs", "version": "1", "kubernetes": "v1.34.3"}
        began = {"catalogue": 2, "family": self.hardware.family, "scheduler": "theirs", **known, **began}
        self.events.insert(0, h.TrialBegan(**began))
        self.probed = False

    @property
    def state(self):
        state = State()
        for event in self.events:
            state.apply(event)
        return state

    def idle(self, seconds):
        self.add(*[h.Nudged()] * seconds)

    def queue(self, pod, share):
        self.submit(pod, share)
        self.refuse(pod)
        self.expect(h.Expect.WAITS, pod, since=self.now - 3)

    def finish(self, pod, phase="Succeeded"):
        self.add(h.Ending(pod))
        super().finish(pod, phase)

    def delete(self, pod):
        self.add(h.Ending(pod))
        for container in self.state.pods[pod].alive:
            self.add(h.ContainerEnded(container))
        self.see(pod, terminating=True, gone=True)

    def fill(self, stem):
        """Returns a share that is one too many."""
        while True:
            held = self.state.held_on(NODE, at_most=True)
            profiles = [share.profile for share in shape_of(self.hardware).units()[:1] if self.hardware.profiles]
            shares = list(shape_of(self.hardware).largest_first(held, profiles))
            room = next(((s, g) for s in shares for g in placements(s, self.hardware, held, must=True)), None)
            if room is None:
                self.add(h.Filled(tuple(shares)))
                return shares[-1]
            self.run(f"{stem}-{len(self.events)}", room[0], *room[1])

    def drain(self):
        for pod in self.state.pods.values():
            if not pod.seen.gone:
                self.delete(pod.uid)
        self.add(h.Drained())

    def probe(self):
        self.probed = True
        self.add(h.ProbeBegan())
        self.queue("one-more", self.fill("refill"))
        self.drain()
        self.queue("one-more-again", self.fill("refill"))

    def judged(self):
        """With a faultless probe, unless the story has its own or has already failed."""
        if not self.probed and not super().judged().violations:
            self.probe()
        return super().judged()
