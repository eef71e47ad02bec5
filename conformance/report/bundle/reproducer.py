"""A trial as manifests and a shell script of kubectl commands, which need nothing of this suite."""

import json
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from itertools import pairwise
from math import ceil
from urllib.parse import quote

from conformance.files.syntax import yaml_data
from conformance.harness.requeue import STORAGE_CLASS
from conformance.model import history as h
from conformance.model.acts import Act, Verb
from conformance.model.deadlines import Deadlines, Seconds
from conformance.model.verdict import Breach, Verdict, Violation
from conformance.report.bundle.manual_steps import case_began, manual_steps
from conformance.report.folder import Run
from conformance.report.model import Result
from conformance.report.text import printable

SCRIPT = "reproduce.sh"
_OUTCOMES = {
    Verb.EXPECT_RUNNING: "run",
    Verb.EXPECT_WAITING: "wait",
    Verb.EXPECT_REFUSED: "be refused",
    Verb.EXPECT_PLACED: "be placed",
}
_AWAITED = {Breach.STARVED, Breach.REJECTED, Breach.PLACED_WITHOUT_ROOM}


@dataclass(frozen=True)
class _Line:
    at: float
    text: str = ""
    """Empty where the line only marks the end of a wait."""
    waits: bool = False


class Reproducer:
    def __init__(
        self, history: h.History, actions: Sequence[Act], deadlines: Deadlines, violations: Sequence[Violation] = ()
    ) -> None:
        """It stops at the last of the violations."""
        until = max((violation.at for violation in violations), default=float("inf"))
        self._history = [event for event in history if event.at <= until]
        self._actions = [action for action in actions if action.at <= until]
        self._deadlines, self._violations = deadlines, violations
        self.manifests = {"manifests/requeue.yaml": yaml_data.dump(STORAGE_CLASS)}
        """The text of each, by its path from the script."""
        acts = [line for number, action in enumerate(self._actions, 1) for line in self._act(number, action)]
        lines = sorted([*self._steps(), *acts, *self._ends()], key=lambda line: line.at)
        lines.append(_Line(max([0.0, *(event.at for event in self._history), *(line.at for line in lines)])))
        self.commands = "\n".join([*_paced(lines, since=case_began(self._history)), *self._closing()]).strip()

    @property
    def images(self) -> list[str]:
        named = (re.findall(r"(?m)^ +image: (.+)$", text) for text in self.manifests.values())
        return sorted({image for images in named for image in images})

    def script(self, heading: Sequence[str]) -> str:
        start = files(__package__).joinpath(SCRIPT).read_text()
        return "\n".join(["#!/bin/sh", *map(_comment, heading), "#", start, self.commands, 'exit "$status"', ""])

    def _steps(self) -> Iterator[_Line]:
        began, manual, step = case_began(self._history), set(manual_steps(self._history)), None
        for event in self._history:
            match event:
                case Act(verb) if verb.sentence:
                    step = verb
                    if event.at < began:
                        yield _Line(0, _comment(f"Beforehand: {event}"))
                    elif event in manual:
                        yield _Line(event.at, f"\n{_comment('Needs a fault, or a change of hardware.')}")
                        yield _Line(event.at, f"by_hand {_word(str(event))}")
                    else:
                        yield from self._step(event)
                case h.Expected(h.Expect.RUNS | h.Expect.PLACED, uid, False, since) if step not in _OUTCOMES:
                    # The lab waited for several pods at once, and this is the one that never came.
                    for pod in self._created([uid]):
                        yield from self._expect(pod.name, Verb.EXPECT_RUNNING, since)
                case h.Expected():
                    yield _Line(event.at)

    def _step(self, act: Act) -> Iterator[_Line]:
        yield _Line(act.at, f"\n{_comment(str(act))}")
        if act.verb.kubectl:
            words = (word.format_map(vars(act) | {"node": _node(act)}) for word in act.verb.kubectl)
            yield _Line(act.at, _kubectl(*words))
        elif act.verb in _OUTCOMES:
            for name in act.names:
                yield from self._expect(name, act.verb, act.at)

    def _expect(self, name: str, verb: Verb, at: float) -> Iterator[_Line]:
        if (made := self._made(name, at)) is None:
            return
        stays_out = verb in (Verb.EXPECT_WAITING, Verb.EXPECT_REFUSED)
        if stays_out and self._denied(made):
            return
        requeuing, timeout = "" if self._unaided(at) else "requeuing ", f"--timeout={self._deadlines.decide:.0f}s"
        if stays_out:
            yield _Line(at, f"{requeuing}sleep {self._deadlines.dwell:.0f}", waits=True)
            command = _kubectl("wait", *_names(made), "--for=condition=PodScheduled=false", timeout)
        elif made.kind == "Deployment":
            command = requeuing + _kubectl("wait", *_names(made), "--for=condition=Available", timeout)
        else:
            sign = "jsonpath={.status.phase}=Running" if verb is Verb.EXPECT_RUNNING else "condition=PodScheduled"
            command = requeuing + _kubectl("wait", *_names(made), f"--for={sign}", timeout)
        yield _Line(at, f"{command} || unexpected {_word(f'{name} was to {_OUTCOMES[verb]}')}", waits=True)

    def _act(self, number: int, action: Act) -> Iterator[_Line]:
        # The first namespace is made before the target is installed.
        at, names = max(action.at, case_began(self._history)), _names(action)
        match action.verb:
            case Verb.CREATE_OBJECT | Verb.APPLY_OBJECT:
                sends = "apply" if action.verb is Verb.APPLY_OBJECT else "create"
                command = _kubectl(sends, "-f", self._file(number, action, action.manifest))
                # As in the run. Otherwise kubectl warns of an object that a controller has made first.
                command += " --server-side --force-conflicts" if sends == "apply" else ""
                for owner in (action.manifest or {}).get("metadata", {}).get("ownerReferences", ()):
                    command = _with_owner(owner, action, sends, self._file(number, action, action.manifest))
                if self._denied(action):
                    yield _Line(at, f"{command}  # In the run, admission turned it away.")
                    return
            case Verb.DELETE_OBJECT:
                command = _kubectl("delete", *names, "--ignore-not-found", "--wait=false")
            case Verb.FORCE_DELETE_OBJECT:
                command = _kubectl("delete", *names, "--ignore-not-found", "--force", "--grace-period=0")
            case Verb.SCALE_TO_ZERO:
                command = _kubectl("scale", *names, "--replicas=0")
            case Verb.EVICT_OBJECT:
                eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": action.name}}
                path = f"/api/v1/namespaces/{quote(action.namespace, '')}/pods/{quote(action.name, '')}/eviction"
                command = _kubectl("create", f"--raw={path}", "-f", self._file(number, action, eviction))
            case _:
                yield from (_Line(at, _exit(action, container)) for container in action.names)
                return
        yield _Line(at, f"{command} || exit 2")

    def _ends(self) -> Iterator[_Line]:
        """Waits for the end of each pod that the case ended, at the point at which the run saw it."""
        made: dict[str, Act | None] = {}
        ending, seen = set[str](), set[tuple[str, str]]()
        for event in self._history:
            match event:
                case h.PodCreated(uid, name):
                    made[uid] = self._made(name, event.at)
                case h.Ending(uid) | h.Forced(uid):
                    ending.add(uid)
                case h.PodSeen(uid) if uid in ending and (pod := made.get(uid)):
                    over = event.phase in ("Succeeded", "Failed") and not event.terminating
                    sign = "delete" if event.gone else f"jsonpath={{.status.phase}}={event.phase}" if over else ""
                    if sign and (uid, sign) not in seen:
                        seen.add((uid, sign))
                        timeout = f"--timeout={self._deadlines.kubernetes:.0f}s"
                        command = _kubectl("wait", *_names(pod), f"--for={sign}", timeout)
                        yield _Line(event.at, f"{command} || unexpected {_word(f'{pod.name} was to end')}", waits=True)

    def _closing(self) -> Iterator[str]:
        yield "\n# What came of it"
        if any(violation.kind not in _AWAITED for violation in self._violations):
            # A crash or a wrong grant may follow the last step by a while, and no command waits for it.
            yield f"sleep {ceil(min(self._deadlines.decide, Seconds.LONGEST_REPRODUCER_SLEEP))}"
        # A trial stops at a rejection, which may come before the step that says what was expected of the pod.
        rejected = [
            uid for violation in self._violations if violation.kind is Breach.REJECTED for uid in violation.pods
        ]
        for pod in self._created(rejected):
            if made := self._made(pod.name, pod.at):
                timeout = f"--timeout={self._deadlines.decide:.0f}s"
                command = _kubectl("wait", *_names(made), "--for=jsonpath={.status.phase}=Failed", timeout)
                yield f"{command} 2>/dev/null && unexpected {_word(f'{pod.name} has failed')}"
        for namespace in dict.fromkeys(
            action.namespace for action in self._actions if action.verb is Verb.CREATE_OBJECT
        ):
            yield _kubectl("get", "pods", f"--namespace={namespace}", "--output=wide")
        for violation in self._violations:
            yield _say(f"IN THE RUN: {violation.message.partition(chr(10))[0]}")
        made_here = [a for a in self._actions if (a.verb, a.kind) == (Verb.APPLY_OBJECT, "Namespace")]
        if namespaces := [name for action in made_here for name in _names(action)]:
            yield _say(f"TO CLEAN UP: {_kubectl('delete', '--ignore-not-found', *namespaces)}")

    def _created(self, uids: Sequence[str]) -> list[h.PodCreated]:
        return [event for event in self._history if isinstance(event, h.PodCreated) and event.uid in uids]

    def _file(self, number: int, action: Act, content: object) -> str:
        kind = "eviction" if action.verb is Verb.EVICT_OBJECT else action.kind.lower()
        stem = "manifests/" + re.sub(r"[^a-z0-9-]", "-", f"{number:03}-{kind}-{action.name}")[:100]
        # The API server gets the file of a raw request as it is, and takes it for JSON.
        suffix, text = (".json", json.dumps(content)) if kind == "eviction" else (".yaml", yaml_data.dump(content))
        self.manifests[stem + suffix] = text
        return stem + suffix

    def _made(self, name: str, at: float) -> Act | None:
        """The pod or Deployment that had this name then."""
        made = (a for a in reversed(self._actions) if a.verb is Verb.CREATE_OBJECT)
        return next((a for a in made if a.name == name and a.at <= at), None)

    def _denied(self, made: Act) -> bool:
        denials = (event for event in self._history if isinstance(event, h.Denied))
        return made.kind == "Pod" and any(self._made(denial.name, denial.at) is made for denial in denials)

    def _unaided(self, at: float) -> bool:
        """Whether the lab waited from then on for a while, and made no cluster event."""
        after = (e for e in self._history if e.at > at and isinstance(e, h.Nudged | h.Expected | Act))
        first = next(after, None)
        return isinstance(first, h.Expected) and first.at - at > self._deadlines.dwell


def reproducer_of(run: Run, result: Result) -> Reproducer | None:
    """None if the trial's folder has no record of its actions."""
    if (actions := run.actions(result.evidence)) is None:
        return None
    violations = result.violations if result.verdict is Verdict.FAIL else []
    return Reproducer(run.history(result.evidence), actions, run.report.deadlines, violations)


def _paced(lines: Sequence[_Line], *, since: float) -> Iterator[str]:
    """Where the run let time pass with no command to wait for, so does the script."""
    for line, following in pairwise(lines):
        if line.text:
            yield line.text
        if not (line.waits or following.waits) and (gap := following.at - max(line.at, since)) >= 1:
            yield f"sleep {ceil(min(gap, Seconds.LONGEST_REPRODUCER_SLEEP))}"


def _exit(action: Act, container: str) -> str:
    """The workload's shell traps these two signals."""
    signal, status = ("USR2", 1) if action.amount else ("USR1", 0)
    command = _kubectl("exec", *_names(action), f"--container={container}", "--", "sh", "-c", f"kill -{signal} 1")
    return f"{command} || by_hand {_word(f'make {container} of pod {action.name} exit with status {status}')}"


def _with_owner(owner: dict[str, str], action: Act, sends: str, file: str) -> str:
    """The owner has a new UID each time, and Kubernetes deletes a pod that names an old one."""
    names = _names(replace(action, kind=owner["kind"], name=owner["name"]))
    uid = _kubectl("get", *names, "--output=jsonpath={.metadata.uid}")
    old = _word(f"s/{re.sub('[^0-9a-f-]', '', owner['uid'])}/")
    return f'sed {old}"$({uid})"/ {_word(file)} | {_kubectl(sends, "-f", "-")}'


def _names(action: Act) -> list[str]:
    """No word of them can be taken for an option."""
    name = f"{re.sub('[^a-z]', '', action.kind.lower())}/{action.name}"
    return [name, f"--namespace={action.namespace}"] if action.namespace else [name]


def _node(act: Act) -> str:
    """It cannot be taken for an option."""
    return act.node.lstrip("-")


def _kubectl(*arguments: str) -> str:
    return " ".join(["kubectl", *map(_word, arguments)])


def _say(text: str) -> str:
    return f"printf '%s\\n' {_word(text)}"


def _word(text: str) -> str:
    return shlex.quote(" ".join(printable(text).split()))


def _comment(text: str) -> str:
    return f"# {' '.join(printable(text).split())}"
