"""What `lab` can do. Its words are those of a history's steps, so that a report's steps can be typed as they stand."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from inspect import signature
from typing import Any, get_args

from conformance.audit.pods import PodState
from conformance.devices.counters import on_device
from conformance.faults import FAULTS
from conformance.faults.injector import Injector, NodeInjector
from conformance.harness.trial import Harness
from conformance.lab.lab import Lab
from conformance.lab.nodes import Node
from conformance.lab.pods import Pod
from conformance.model.acts import Verb
from conformance.model.deadlines import Seconds
from conformance.model.errors import UsageError, suggestion
from conformance.model.grant import describe
from conformance.running.live.following import Following, unjudged

_WORDS = {
    "COUNT": r"([0-9]{1,7})",
    "STATUS": r"([0-9]{1,3})",
    **dict.fromkeys(("NODE", "DEVICE", "POD", "CONTAINER", "KIND"), r"(\S+)"),
}
_FIELDS = {"node": "NODE", "device": "DEVICE", "name": "POD", "amount": "COUNT", "kind": "KIND"}
"""The word for each field of an act."""
_FAULTS = {
    fault.begins.sentence.format_map(_FIELDS): fault
    for fault in FAULTS.values()
    if "begins" in vars(fault) and fault.begins and not fault.begins.kubectl and hasattr(fault, "inject")
}


class Commands:
    def __init__(self, lab: Lab, harness: Harness, following: Following) -> None:
        self._following = following
        self._lab, self._ops, self._recorder = lab, harness.operations, harness.waiter.recorder
        self._in_force: dict[str, AbstractContextManager[object]] = {}
        """By the words that end each."""
        self._acts: dict[str, Callable[..., object]] = {
            "devices": lambda: self._recorder.read(lambda: "\n".join(self._devices())),
            "audit": self._audit,
            "let pod POD finish": partial(self._exit, "", status="0"),
            "make pod POD fail": partial(self._exit, "", status="1"),
            "make CONTAINER of pod POD exit with status STATUS": self._exit,
            "add a node": lambda: lab.add_node().name,
            "change a label on every pod and node": harness.workloads.relabel,
        }

    def perform(self, words: str) -> str:
        """Returns what there is to say. Raises UsageError for words that it does not know."""
        if words in ("", "help", "--help", "-h"):
            ends = {form: f"\n    lab {_end_of(fault)}" if fault.ends else "" for form, fault in _FAULTS.items()}
            pairs = (f"lab {form}{end}" for form, end in ends.items())
            return "\n".join([*(f"lab {act}" for act in self._acts), *pairs])
        if words in self._in_force:
            self._in_force.pop(words).__exit__(None, None, None)
            return ""
        for form, act in self._acts.items():
            if given := _match(form, words):
                return str(act(*given.groups()) or "")
        for form, fault in _FAULTS.items():
            if fault.ends and _match(_end_of(fault), words):
                raise UsageError(f"that fault is not in force; it begins with `lab {form}`")
            if given := _match(form, words):
                return self._inject(fault, dict(zip(re.findall("|".join(_WORDS), form), given.groups(), strict=True)))
        raise UsageError(f"{words!r} is no command; {suggestion(words, [*self._acts, *_FAULTS])}")

    def violations(self) -> list[str]:
        return [f"{each.kind}: {each.message}" for each in self._recorder.violations()]

    def _audit(self) -> str:
        self._following.catch_up()
        return "\n".join([*(self.violations() or ["no violation so far"]), *unjudged(self._recorder.so_far())])

    def _inject(self, fault: type[Injector], given: dict[str, str]) -> str:
        """The words of the sentence, but for the node that it befalls, are the arguments in their order."""
        end = re.sub("|".join(_WORDS), lambda word: given[word[0]], _end_of(fault))
        if end in self._in_force:
            raise UsageError(f"that fault is in force already; it ends with `lab {end}`")
        node = self._node(given.pop("NODE")).name if issubclass(fault, NodeInjector) else ""
        inject = fault(self._ops, node).inject
        parameters = zip(signature(inject).parameters.values(), given.values(), strict=False)
        block = inject(**{each.name: self._argument(each.annotation, word) for each, word in parameters})
        if block is None:
            return ""
        block.__enter__()
        self._in_force[end] = block
        return f"To end it: lab {end}"

    def _argument(self, annotation: Any, word: str) -> object:
        if (choices := get_args(annotation)) and word not in choices:
            raise UsageError(f"{word!r} is none of {', '.join(choices)}")
        readers: dict[object, Callable[[str], object]] = {int: int, "Node": self._node, "Pod": self._running_pod}
        return readers.get(annotation, str)(word)

    def _devices(self) -> Iterator[str]:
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
        self._recorder.wait_for(lambda: name in running(), Seconds.START_SEEN)
        if name not in (pods := self._recorder.read(running)):
            raise UsageError(f"no pod {name!r} is running; {suggestion(name, pods)}")
        return pods[name]

    def _exit(self, container: str, name: str, status: str) -> None:
        uid, ops = self._pod(name).uid, self._ops
        if not ops.workloads.alive(uid, container):
            raise UsageError(f"pod {name} has no running container {container!r}")
        if container:
            ops.workloads.exit(uid, int(status), container)
        else:
            ops.end(uid, Verb.FAIL if int(status) else Verb.FINISH, wait=False)

    def _running_pod(self, name: str) -> Pod:
        return Pod(name, self._pod(name).uid, self._ops)


def _match(form: str, words: str) -> re.Match[str] | None:
    return re.fullmatch(re.sub("|".join(_WORDS), lambda word: _WORDS[word[0]], form), words)


def _end_of(fault: type[Injector]) -> str:
    return fault.ends.sentence.format_map(_FIELDS) if fault.ends else ""
