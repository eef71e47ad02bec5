"""A history as lanes and bars, ready to be drawn."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, takewhile
from typing import Literal

from conformance.audit.state import State
from conformance.model import history as h
from conformance.model.grant import Part
from conformance.model.verdict import Violation

Look = Literal["grant", "probe", "wait", "fault", "sick"]
_OPEN = float("inf")


@dataclass
class Bar:
    look: Look
    label: str
    began: float
    ended: float = _OPEN
    blamed: bool = False
    row: int = 0


@dataclass
class Lane:
    name: str
    bars: list[Bar] = field(default_factory=list)

    @property
    def rows(self) -> int:
        return 1 + max((bar.row for bar in self.bars), default=0)


@dataclass(frozen=True)
class Timeline:
    began: float
    ended: float
    lanes: list[Lane]
    violations: Sequence[Violation]

    def percent(self, at: float) -> float:
        return round(100 * (min(max(at, self.began), self.ended) - self.began) / (self.ended - self.began), 1)

    @property
    def ticks(self) -> list[float]:
        span = self.ended - self.began
        step = next(s for power in count(-1) for m in (1, 2, 5) if span / (s := m * 10.0**power) <= 10)
        every = (round(number * step, 1) for number in count(int(self.began / step) + 1))
        return list(takewhile(lambda at: at < self.ended - span / 30, every))


def timeline(history: h.History, violations: Sequence[Violation]) -> Timeline | None:
    """None if the case never began."""
    began = next((event.at for event in history if isinstance(event, h.CaseBegan)), None)
    if began is None:
        return None
    # The margin keeps what happened last, which is often the violation, wide enough to read.
    ended = began + max(history[-1].at - began, 0.5) * 1.15
    state = State()
    lanes = list(_device_lanes(history, state, violations))
    faults = [Bar("fault", f"{w.fault}: {w.subject}", w.began, w.ended) for w in state.windows if w.ended > began]
    lanes += [lane for lane in (_waiting_lane(history, state, violations), Lane("faults", faults)) if lane.bars]
    for lane in lanes:
        _stack(lane, ended)
    return Timeline(began, ended, lanes, violations)


def _device_lanes(history: h.History, state: State, violations: Sequence[Violation]) -> Iterator[Lane]:
    lanes: dict[tuple[str, str], Lane] = {}
    alive: dict[str, tuple[str, list[Bar]]] = {}
    sick: dict[tuple[str, str], Bar] = {}
    look: Look = "grant"

    def lane(node: str, device: str) -> Lane:
        return lanes.setdefault((node, device), Lane(device if node in device else f"{node} {device}"))

    def end(container: str, at: float) -> None:
        for bar in alive.pop(container, ("", []))[1]:
            bar.ended = at

    for event in history:
        state.apply(event)
        match event:
            case h.ProbeBegan():
                look = "probe"
            case h.Inventory(node, hardware):
                health = {device.id: device.healthy for device in (hardware.devices if hardware else ())}
                for device in dict.fromkeys([*health, *(device for at, device in lanes if at == node)]):
                    bars = lane(node, device).bars
                    if health.get(device) and (node, device) in sick:
                        sick.pop((node, device)).ended = event.at
                    elif not health.get(device) and (node, device) not in sick:
                        sick[node, device] = Bar("sick", "unhealthy" if device in health else "removed", event.at)
                        bars.append(sick[node, device])
            case h.ContainerStarted(container, uid, _, node, grant):
                alive[container] = (node, [])
                for part in grant:
                    blamed = any(uid in v.pods and part.device in (v.devices or [part.device]) for v in violations)
                    bar = Bar(look, f"{state.pods[uid].name}: {_size(part)}", event.at, blamed=blamed)
                    alive[container][1].append(bar)
                    lane(node, part.device).bars.append(bar)
            case h.ContainerEnded(container):
                end(container, event.at)
            case h.FaultBegan(h.Disruption.POWER_CUT, node):
                for container in [container for container, (at, _) in alive.items() if at == node]:
                    end(container, event.at)
    return (lanes[key] for key in sorted(lanes, key=lambda key: key[0]))


def _waiting_lane(history: h.History, state: State, violations: Sequence[Violation]) -> Lane:
    """The pods that were refused, never ran or are blamed. The moment that any other pod waits would be noise."""
    started = {event.uid: event.at for event in reversed(history) if isinstance(event, h.ContainerStarted)}
    waited = {event.uid for event in history if isinstance(event, h.Expected) and event.what is h.Expect.WAITS}
    lane = Lane("not running")
    for uid, pod in state.pods.items():
        if uid in waited or uid not in started or pod.refused_at is not None:
            blamed = uid not in started and any(uid in violation.pods for violation in violations)
            until = started.get(uid, pod.ended_at or _OPEN)
            lane.bars.append(Bar("wait", f"{pod.name}: {pod.asks}", pod.created_at, until, blamed))
    return lane


def _size(part: Part) -> str:
    if part.profile:
        return f"{part.profile} at {part.units[0] if part.units else '?'}"
    if part.units:
        return f"core{'s' * (len(part.units) > 1)} {', '.join(map(str, part.units))}"
    return (f"{part.memory} MiB" if part.memory else "no limit") + f", {part.compute}%" * bool(part.compute)


def _stack(lane: Lane, ended: float) -> None:
    """Bars that overlap in time get rows of their own."""
    busy_until: list[float] = []
    for bar in sorted(lane.bars, key=lambda bar: bar.began):
        bar.ended = min(bar.ended, ended)
        bar.row = next((row for row, until in enumerate(busy_until) if until <= bar.began), len(busy_until))
        busy_until[bar.row : bar.row + 1] = [bar.ended]
