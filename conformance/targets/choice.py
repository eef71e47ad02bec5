"""Chooses how a target runs on a cluster."""

from conformance.targets.installation import Installation, Site
from conformance.targets.processes import Processes
from conformance.targets.target import Target


def installation_for(target: Target, site: Site) -> Installation:
    return Processes(target, site)
