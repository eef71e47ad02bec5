"""Follows containerd on a kind worker.

A pod's status has whole seconds and comes late, so it cannot show whether two containers overlapped. The runtime's
own events come in their true order, and its record of a container says what that container was really given.
"""

import json
import subprocess
import threading
from typing import Any

from conformance.backends.kind.node import CTR, KindNode
from conformance.model.errors import HarnessError
from conformance.node.containers import BEHAVIOUR, ContainerListener, Delivery
from conformance.process.waiting import poll

_RECORD = "/record"
# The record is read on the node and at once: a short-lived container could be gone before we asked for it.
_FOLLOW = f"""
{CTR} events | while read -r day time offset zone namespace topic event; do
  printf '%s %s\\n' "$topic" "$event"
  if [ "$topic" = /containers/create ]; then
    id=${{event#*'"id":"'}}
    printf '{_RECORD} %s\\n' "$({CTR} containers info "${{id%%'"'*}}" | tr -d '\\n')"
  fi
done
"""


class RuntimeEvents:
    """Turns the lines of the stream into calls of a listener, for workload containers alone."""

    def __init__(self, listener: ContainerListener) -> None:
        self.listener = listener
        self.alive: set[str] = set()
        self._created: dict[str, tuple[str, str, Delivery]] = {}

    def hear(self, topic: str, event: dict[str, Any]) -> None:
        container = event.get("container_id", "")
        if topic == _RECORD and event:
            self._note(event)
        elif topic == "/tasks/start" and container in self._created:
            self.alive.add(container)
            self.listener.started(container, *self._created.pop(container))
        # A process that was run inside a container has an id of its own.
        elif topic == "/tasks/exit" and container in self.alive and event.get("id") == container:
            self.listener.ended(container, event.get("exit_status", 0))
            self.alive.discard(container)

    def _note(self, record: dict[str, Any]) -> None:
        spec, labels = record["Spec"], record["Labels"]
        env = {name: value for name, _, value in (entry.partition("=") for entry in spec["process"].get("env", ()))}
        if BEHAVIOUR in env:
            delivery = Delivery(env, tuple(device["path"] for device in spec["linux"].get("devices", ())))
            pod, name = labels["io.kubernetes.pod.uid"], labels["io.kubernetes.container.name"]
            self._created[record["ID"]] = pod, name, delivery


class RuntimeWatch:
    """Lasts for one boot of the node."""

    def __init__(self, node: KindNode, seconds: float) -> None:
        self.events: RuntimeEvents | None = None
        self._node = node
        self._heard = threading.Event()
        self._process = subprocess.Popen(
            ["docker", "exec", node.container, "sh", "-c", _FOLLOW],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        )
        threading.Thread(target=self._follow, daemon=True).start()

        def subscribed() -> bool:
            node.run("ctr namespaces label k8s.io conformance/watched=true")
            return self._heard.wait(0.2)

        poll(subscribed, seconds=seconds, what=f"the events of the container runtime of {node.container}")

    def check(self) -> None:
        if self._process.poll() is not None:
            raise HarnessError(f"the kind node {self._node.container} or its container runtime has stopped")

    def close(self) -> None:
        self.events = None
        self._process.kill()
        self._process.wait()

    def _follow(self) -> None:
        assert self._process.stdout is not None
        with self._process.stdout as lines:
            for line in lines:
                self._heard.set()
                topic, _, body = line.strip().partition(" ")
                if (events := self.events) and topic in (_RECORD, "/tasks/start", "/tasks/exit") and body:
                    try:
                        events.hear(topic, json.loads(body))
                    except Exception as error:
                        events.listener.report_harness_error(error)
