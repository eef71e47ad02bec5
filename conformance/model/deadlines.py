"""Every time limit, in seconds: the deadlines of a trial, which reports print, and the fixed ones."""

from dataclasses import asdict, dataclass, replace
from typing import Self

MAX_PERIOD = 60.0
"""The longest period of its own that a target may add to the deadlines."""
MAX_EXPIRY = 300.0
"""The longest timer that it may declare."""


@dataclass(frozen=True)
class Deadlines:
    start: float = 60.0
    """For a cluster, a node or a target to come up. Missing it is `error`."""
    kubernetes: float = 40.0
    """For Kubernetes to do its own part, such as to end a pod. Missing it is `error`."""
    decide: float = 15.0
    """For the target to place a pod that fits, or to refuse one that does not."""
    dwell: float = 2.0
    """How long a pod is watched when the refusal alone proves too little."""
    notice: float = 1.0
    """What a target gets to hear of a change on a node, once it is published."""
    lasting: float = 12.0
    """How long a lasting state, such as a dead plugin, is watched. Twice the target's longest timer is added."""

    def stretched(self, *, scale: float, period: float = 0, release_delay: float = 0, expiry: float = 0) -> Self:
        """These deadlines for a slower machine, and for a target with periods of its own."""
        scaled = replace(self, **{name: seconds * scale for name, seconds in asdict(self).items()})
        decide = scaled.decide + period + release_delay
        lasting = scaled.lasting + 2 * max(period, release_delay, expiry)
        return replace(
            scaled, decide=decide, dwell=scaled.dwell + period, notice=scaled.notice + period, lasting=lasting
        )


class Seconds:
    """The time limits that no report records. `--timeout-scale` stretches only those that say so."""

    # Other programs, and what they fetch
    PROGRAM_QUERY = 60
    """For a program to print its version, its help or a few facts."""
    VERSION_GUESS = 20
    """For each way in which a target's program might tell its version."""
    DOWNLOAD_SILENCE = 60
    COMPILE = 120
    HELM = 300
    IMAGE_DIGEST = 120
    IMAGE_PULL = 3600
    ENGINE_INFO = 20
    ENGINE_COMMAND = 120
    ENGINE_TRANSFER = 1800
    IMAGE_IMPORT = 900
    PLUGIN_COMMAND = 30
    """For a CDI hook."""

    # Requests
    API_REQUEST = 60
    EXTENDER_CALL = 30
    PLUGIN_CALL = 10
    READINESS_CALL = 1
    WATCH_LAG = 10
    """For a stand-in to see the pod for which the kubelet calls it."""
    START_SEEN = 2
    """For the live lab to see a start that kubectl has seen."""
    BENEFIT_OF_DOUBT = 5
    """Nothing says whether a target's pod is ever going to call the API, to lead, or to go with its release."""

    # Endings
    STOP_GRACE = 5
    """Between SIGTERM and SIGKILL, for a process that is stopped in good order."""
    INTERRUPT_GRACE = 15
    """Further signals are dropped for this long, so that work can be saved."""
    LIVE_WORKER_EXIT = 5
    PROXY_SHUTDOWN = 0.1

    # What we tell Kubernetes, and what we know of it
    POD_GRACE = 2
    LINGERING_POD_GRACE = 3600
    """Longer than any trial: a lingering container ends when the case says so."""
    SCHEDULER_LEASE, SCHEDULER_LEASE_RENEWAL = 60, 50
    SCHEDULER_BACKOFF = 1
    NODE_LEASE, NODE_GRACE, NODE_GRACE_IN_OUTAGE = 4, 120, 6
    """`--timeout-scale` stretches these three."""
    CONTAINER_BACKOFF = (1, 10, 20, 40, 80, 160, 300)
    """The kubelet's, before each further start of a container."""
    LONGEST_MOUNT_BACKOFF = 122.0
    TAINTS_APART = 5
    """The most that lies between the lifting of a dead node's two taints."""

    # Waiting in a trial
    ENDLESS = 7 * 24 * 3600.0
    """A deadline under `--no-deadlines`."""
    PROMPT_WAIT = 2.5
    """Most waits are over by then, and need not pay for a look at every thread."""
    REQUEUE_PERIOD = 1.0
    AUDIT_PERIOD = 4.0
    EVENT_SKEW = 1.0
    REPLICA_NUDGE = 1
    """How long a Deployment gets to make its pod before it is woken again."""
    PLUGIN_RESYNC = 0.5
    """A dialect's plugin may depend on more than the silicon."""

    # Faults
    HELD_ALLOCATION = 4.0
    SLOW_LIST = 4.0
    """Enough for kube-scheduler to start and ask, and under the 5 s that it gives an extender by default."""
    LATE_EVENT = 1.5
    SLOW_REFUSAL = 0.4
    """A real conflict or overload takes a while, in which the sender's caches catch up with its earlier writes."""
    AFTER_REFUSED_READ = 0.5

    # Scenarios and hunts
    SCENARIO = 45
    """No step is drawn after this long, so that a finding is cheap to replay and a slow target gets many scenarios."""
    SCENARIO_AUDIT_PERIOD = 1.0
    POD_SPACING = 0.4
    OVERTAKING = 1.5
    """What the pods that came after a held write get to pass it."""
    MEDDLING = 0.3
    """For a watch to show it. A target that is right needs no time at all."""
    WRITE_TO_HOLD = 2.0
    """How long a step waits for a write to hold. The target may have no such write."""
    HUNT_ENDING = 180
    HUNT_PROGRESS_PERIOD = 15
    LONGEST_REPRODUCER_SLEEP = 3600
