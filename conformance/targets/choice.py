"""Chooses how a target runs on a cluster."""

from collections.abc import Set

from conformance.model.abilities import Ability
from conformance.targets.host.processes import Processes
from conformance.targets.installation import Installation, Site
from conformance.targets.pods.installation import Pods
from conformance.targets.spec.target import Target


def installation_type(target: Target, backend: Set[Ability]) -> type[Installation]:
    return Pods if target.file.pods and Ability.CONTAINERS in backend else Processes


def installation_for(target: Target, site: Site) -> Installation:
    if target.file.pods and (containers := site.cluster.containers):
        return Pods(target, site, containers)
    return Processes(target, site)
