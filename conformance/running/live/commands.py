"""What `lab` can do. Its words are those of a history's steps, so that a report's steps can be typed as they stand."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial

from conformance.audit.pods import PodState
from conformance.devices.counters import on_device
from conformance.files.bundled import MOST_DEVICES
from conformance.harness.trial import Harness
from conformance.lab.lab import Lab
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod
from conformance.model import history as h
from conformance.model.deadlines import Seconds
from conformance.model.errors import UsageError, suggestion
from conformance.model.grant import describe
from conformance.running.live.following import Following, unjudged

Fault = Callable[..., AbstractContextManager[object]]
_WORDS = {
    "COUNT": r"([0-9]{1,7})",
    "STATUS": r"([0-9]{1,3})",
    **dict.fromkeys(("NODE", "DEVICE", "POD", "CONTAINER"), r"(\S+)"),
}


class Commands:
    def __init__(self, lab: Lab, harness: Harness, following: Following) -> None:
        self._following = following
        self._lab, self._harness, self._recorder = lab, harness, harness.waiter.recorder
        self._in_force: dict[str, AbstractContextManager[object]] = {}
        """By the words that end each."""
        target, node = lab.target, self._node
        self._acts: dict[str, Callable[..., object]] = {
            "devices": lambda: "\n".join(self._devices()),
            "audit": self._audit,
            "let pod POD finish": partial(self._exit, "", status="0"),
            "make pod POD fail": partial(self._exit, "", status="1"),
            "make CONTAINER of pod POD exit with status STATUS": self._exit,
            "restart the kubelet of NODE": lambda name: node(name).restart_kubelet(),
            "set the split count of NODE to COUNT": lambda name, count: node(name).set_split(int(count)),
            "give each card of NODE COUNT MiB": lambda name, size: node(name).set_memory(int(size)),
            "leave NODE with COUNT devices": lambda name, count: node(name).set_device_count(
                min(int(count), MOST_DEVICES)
            ),
            "add a node": lambda: lab.add_node().name,
            "change a label on every pod and node": harness.workloads.relabel,
            "scrape the target's metrics without pause": target.start_scraping,
            "start a standby replica": target.start_standby,
            "kill the leader": target.kill_leader,
            "repeat the filter and bind calls for POD": self._repeat_calls,
        }
        self._faults: dict[str, tuple[Fault, str]] = {
            "kill the target": (target.down, "start the target again"),
            "uninstall the target": (target.uninstalled, "install the target again"),
            "cut the target off from the API": (
                target.cut_off,
                "let the target reach the API again, with its watches expired",
            ),
            "cut the power of NODE": (lambda name: node(name).powered_off(), "boot NODE"),
            "stop the plugin of NODE": (lambda name: node(name).plugin_down(), "start the plugin of NODE"),
            "fail DEVICE on NODE": (lambda device, name: node(name).device_failed(device), "mend DEVICE on NODE"),
        }
        at_binds: dict[str, Fault] = {
            "hold the bind of POD": target.holding_bind,
            "refuse the bind of POD once": target.refusing_bind,
            "refuse the bind of POD always": partial(target.refusing_bind, always=True),
            "lose the reply to the bind of POD": target.losing_bind_reply,
        }
        self._faults |= {words: (fault, f"end the fault: {words}") for words, fault in at_binds.items()}

    def perform(self, words: str) -> str:
        """Returns what there is to say. Raises UsageError for words that it does not know."""
        if words in ("", "help", "--help", "-h"):
            pairs = (f"lab {begin}\n    lab {end}" for begin, (_, end) in self._faults.items())
            return "\n".join([*(f"lab {act}" for act in self._acts), *pairs])
        if words in self._in_force:
            self._in_force.pop(words).__exit__(None, None, None)
            return ""
        for form, act in self._acts.items():
            if given := _match(form, words):
                return str(act(*given.groups()) or "")
        for form, (fault, end) in self._faults.items():
            if _match(end, words):
                raise UsageError(f"that fault is not in force; it begins with `lab {form}`")
            if given := _match(form, words):
                return self._begin(fault(*given.groups()), _filled(end, given.groups()))
        raise UsageError(f"{words!r} is no command; {suggestion(words, [*self._acts, *self._faults])}")

    def violations(self) -> list[str]:
        return [f"{each.kind}: {each.message}" for each in self._recorder.violations()]

    def _audit(self) -> str:
        self._following.catch_up()
        return "\n".join([*(self.violations() or ["no violation so far"]), *unjudged(self._recorder.so_far())])

    def _begin(self, fault: AbstractContextManager[object], end: str) -> str:
        if end in self._in_force:
            raise UsageError(f"that fault is in force already; it ends with `lab {end}`")
        fault.__enter__()
        self._in_force[end] = fault
        return f"To end it: lab {end}"

    def _devices(self) -> Iterator[str]:
        with self._recorder.changed:
            state = self._recorder.state
            for name, hardware in state.hardware.items():
                yield f"{name}: {hardware}"
                holders = [(pod, pod.held(at_most=False)) for pod in state.pods_on(name) if pod.holds]
                for device in hardware.devices:
                    shares = ((pod, tuple(on_device(held, device.id))) for pod, held in holders)
                    said = "; ".join(f"pod {pod.name} has {describe(parts)}" for pod, parts in shares if parts)
                    yield f"  {device.id}{'' if device.healthy else ' (unhealthy)'}: {said or 'free'}"
            waiting = (pod for pod in state.pods.values() if pod.waiting)
            yield from (f"pod {pod.name} waits for {pod.asks}: {pod.seen.words or 'no answer yet'}" for pod in waiting)

    def _node(self, name: str) -> Node:
        nodes = {node.name: node for node in self._lab.nodes}
        if name not in nodes:
            raise UsageError(f"there is no node {name!r}; {suggestion(name, nodes)}")
        return nodes[name]

    def _pod(self, name: str) -> PodState:
        """The newest of that name that runs."""

        def running() -> dict[str, PodState]:
            return {pod.name: pod for pod in self._recorder.state.pods.values() if pod.alive}

        # kubectl may have seen it start before we have.
        with self._recorder.changed:
            if not self._recorder.changed.wait_for(lambda: name in running(), Seconds.START_SEEN):
                raise UsageError(f"no pod {name!r} is running; {suggestion(name, running())}")
            return running()[name]

    def _exit(self, container: str, name: str, status: str) -> None:
        pod = self._pod(name)
        with self._recorder.changed:
            mains = [each.name for each in pod.containers if each.role == "main"]
            alive = [each for each in pod.alive.values() if each.container in ([container] if container else mains)]
        if not alive:
            raise UsageError(f"pod {name} has no running container {container!r}")
        self._recorder.record(h.Ending(pod.uid))
        for started in alive:
            self._harness.machines.nodes[started.node].machine.exit_container(started.id, int(status))

    def _repeat_calls(self, name: str) -> None:
        harness = self._harness
        pod = Pod(name, self._pod(name).uid, harness.workloads, harness.expectations, harness.waiter)
        self._lab.target.repeat_calls(pod)


def _match(form: str, words: str) -> re.Match[str] | None:
    return re.fullmatch(re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], form), words)


def _filled(form: str, values: tuple[str, ...]) -> str:
    left = iter(values)
    return re.sub("|".join(_WORDS), lambda _: next(left), form)
