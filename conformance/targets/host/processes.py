"""A target as host processes."""

import json
import threading
from functools import partial

from conformance.backends.binaries import GO_SETTINGS
from conformance.backends.protocol import Machine
from conformance.kube.api import Obj
from conformance.model import history as h
from conformance.model.abilities import Ability
from conformance.model.deadlines import Seconds
from conformance.process.waiting import poll
from conformance.targets import wiring
from conformance.targets.host.instance import Instance, Replica, post
from conformance.targets.installation import Site
from conformance.targets.spec.loading import prerequisite_files
from conformance.targets.spec.placeholders import fill
from conformance.targets.spec.schema import Component
from conformance.targets.spec.target import Target

_SCHEDULER_FLAGS = ("--config=config.json", "--secure-port=0", "--vmodule=server=3")
"""It says that its caches are full only at that verbosity."""


class Processes:
    def __init__(self, target: Target, site: Site) -> None:
        self._target, self._site, self._api = target, site, site.cluster.api
        self._leader = Replica(target, site, "")
        self._standby: Replica | None = None
        if int(fill(target.file.replicas, target.value)) > 1:
            self._add_standby()
        self._instances: dict[str, Instance] = {}
        self._machines: dict[str, Machine] = {}
        self._objects: list[Obj] = []
        self._untouched: Obj | str = ""
        self._up = False
        self._lock = threading.RLock()

    @staticmethod
    def abilities(target: Target) -> set[Ability]:
        file, scheduler = target.file, target.file.kube_scheduler
        given = {
            Ability.KILL: file.components or scheduler,
            Ability.STANDBY: file.leases or scheduler,
            Ability.EXTENDER: scheduler and scheduler.extender,
        }
        return {ability for ability, present in given.items() if present}

    def install(self) -> None:
        self._objects = wiring.apply_prerequisites(
            self._api, prerequisite_files(self._target), self._site.deadlines.start
        )
        self._objects += map(self._api.apply, self._target.rbac)
        self._untouched = wiring.dry_run(self._api, self._site.sample_pod)
        self._objects += self._wire_other_webhooks()
        self.revive()
        self._wire_webhook()

    def uninstall(self) -> None:
        self._up = False
        self._api.delete(wiring.WEBHOOK_PATH)
        for instance in self._take(list(self._instances)):
            instance.child.stop(Seconds.STOP_GRACE)
        while self._objects:
            self._api.delete(self._api.path_of(self._objects.pop()))

    def node_up(self, machine: Machine) -> None:
        self._machines[machine.name] = machine
        if self._up:
            self._start(self._on_node(machine))

    def node_down(self, machine: Machine) -> None:
        self._machines.pop(machine.name, None)
        self._kill([name for name, instance in self._instances.items() if instance.machine is machine])

    def kill(self) -> None:
        self._up = False
        self._kill(list(self._instances))

    def revive(self) -> None:
        self._up = True
        on_nodes = [instance for machine in self._machines.values() for instance in self._on_node(machine)]
        self._delete_leases()
        self._start([*self._on_cluster(self._leader), *on_nodes])
        self._start_standby()

    def restart(self, component: str) -> None:
        with self._lock:
            if instance := self._instances.get(component):
                instance.child.kill()
                if instance.holds_lease:
                    self._delete_leases()
                self._start([instance])

    def start_standby(self) -> None:
        if self._standby:
            return
        self._add_standby()
        electing = [instance for instance in self._on_cluster(self._leader) if instance.takes_part_in_election]
        self._kill([instance.name for instance in electing])
        self._delete_leases()
        self._start(electing)
        self._start_standby()

    def has_standby(self) -> bool:
        return self._standby not in (None, self._leader)

    def kill_leader(self) -> None:
        assert self._standby is not None
        self._kill([i.name for i in self._instances.values() if i.replica is self._leader and not i.machine])
        self._delete_leases()
        # A Service would now send the API server to the replica that is left.
        self._leader = self._standby
        self._wire_other_webhooks()
        self._wire_webhook()

    def call_extender(self, verb: str, arguments: Obj) -> bool:
        scheduler = self._target.file.kube_scheduler
        assert scheduler is not None and scheduler.extender is not None
        extender = scheduler.extender
        path, body = wiring.extender_call(extender, verb, arguments)
        if path:
            post(f"{fill(extender.url, self._leader.value).rstrip('/')}/{path}", body)
        return bool(path)

    def metrics(self) -> list[str]:
        return [instance.metrics for instance in list(self._instances.values()) if instance.metrics]

    def crashed(self) -> h.Crashed | None:
        with self._lock:
            for instance in self._instances.values():
                if (status := instance.child.died) is not None:
                    return h.Crashed(instance.name, status, instance.child.tail())
        return None

    def log_ends(self) -> str:
        return "\n".join(f"the log of {i.name} ends:\n{i.child.tail()}" for i in list(self._instances.values()))

    def close(self) -> None:
        self.kill()
        self.uninstall()

    @property
    def _scheduler_name(self) -> str:
        return fill(self._target.file.scheduler_name, self._target.value)

    @property
    def _leases(self) -> list[str]:
        file = self._target.file
        names = [*file.leases, *[f"kube-system/{self._scheduler_name}"] * bool(file.kube_scheduler)]
        return [f"/apis/coordination.k8s.io/v1/namespaces/{name.replace('/', '/leases/')}" for name in names]

    def _add_standby(self) -> None:
        self._standby = Replica(self._target, self._site, "-standby")
        self._leader.elects = self._standby.elects = True

    def _start_standby(self) -> None:
        """Only once the first replica leads, so that it is known which one does."""
        if self._standby and self._standby is not self._leader:
            for lease in self._leases:
                poll(partial(self._api.find, lease), seconds=self._site.deadlines.start, what=f"a holder of {lease}")
            self._start(self._on_cluster(self._standby))

    def _delete_leases(self) -> None:
        """The wait for their expiry would be Kubernetes' own. Some programs take theirs with no standby, too."""
        for lease in self._leases:
            self._api.delete(lease)

    def _on_node(self, machine: Machine) -> list[Instance]:
        return [Instance(c, self._leader, machine) for c in self._target.file.components if c.per == "node"]

    def _on_cluster(self, replica: Replica) -> list[Instance]:
        instances = [Instance(c, replica, None) for c in self._target.file.components if c.per == "cluster"]
        if scheduler := self._target.file.kube_scheduler:
            cluster = self._site.cluster
            gates = [f"--feature-gates={gate}=true" for gate in cluster.feature_gates]
            command = [str(cluster.programs["kube-scheduler"]), *_SCHEDULER_FLAGS, *gates]
            # Filling its caches is part of the start, and no part of the first pod's deadline.
            component = Component(name="kube-scheduler", command=command, env=GO_SETTINGS, ready_log="Handlers synced")
            instance = Instance(component, replica, None)
            configuration = wiring.scheduler_configuration(
                self._scheduler_name, scheduler.extender, instance.value, elect=replica.elects
            )
            instance.write("config.json", json.dumps(configuration))
            instances.append(instance)
        return instances

    def _start(self, instances: list[Instance]) -> None:
        with self._lock:
            for instance in instances:
                instance.start()
                self._instances[instance.name] = instance
            for instance in instances:
                poll(instance.ready, seconds=self._site.deadlines.start, what=instance.awaited)

    def _take(self, names: list[str]) -> list[Instance]:
        """For those that are about to be ended."""
        with self._lock:
            for name in names:
                self._site.proxy.traffic.record(h.Stopped(name))
            return [self._instances.pop(name) for name in names]

    def _kill(self, names: list[str]) -> None:
        for instance in self._take(names):
            instance.child.kill()

    def _wire_other_webhooks(self) -> list[Obj]:
        site, lookup = self._site, self._leader.value
        return [
            self._api.apply(wiring.other_webhook_configuration(each, lookup, site.cluster.authority, live=site.live))
            for each in self._target.file.webhooks
        ]

    def _wire_webhook(self) -> None:
        if (webhook := self._target.file.webhook) is None:
            return
        self._api.apply(
            wiring.webhook_configuration(
                webhook, self._target, self._leader.value, self._site.cluster.authority, live=self._site.live
            )
        )
        awaited = partial(wiring.awaited_webhook, self._api, self._site.sample_pod, self._untouched)
        poll(lambda: not awaited(), seconds=self._site.deadlines.start, what=lambda: f"{awaited()}\n{self.log_ends()}")
