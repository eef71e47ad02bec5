"""The features that a target must claim for a step to be fair to it."""

from conformance.hunt.steps import Fault, Meddle, Quota, SetQueues, Step, Submit, containers_of, shares_of
from conformance.model.share import Share

_OF_FAULTS = {
    "plugin-down": "node-plugin",
    "kubelet-restart": "node-plugin",
    "device-failed": "device-health",
    "failover": "failover",
    **dict.fromkeys(("device-added", "device-removed", "memory-halved"), "hot-plug"),
}


def needs(step: Step, unit: Share) -> set[str]:
    match step:
        case Submit():
            roles, shares = [c.role for c in containers_of(step) if c.share], shares_of(step)
            selections = [share.cards for share in shares if share.cards]
            needed = {
                "selection": any(each.models or each.barred_models for each in selections),
                "selection-by-id": any(each.ids or each.barred_ids for each in selections),
                "selection-by-numa": any(each.same_numa for each in selections),
                "multi-container": roles.count("main") > 1,
                "init-containers": "init" in roles,
                "sidecars": "sidecar" in roles,
                "memory-percentage": any(share.percent is not None for share in shares),
                "slices-on-demand": any(share.profile != unit.profile for share in shares),
                "allocate-call": step.fault in ("allocate-fails", "allocate-held"),
                "annotation-state": bool(step.copies),
                "gangs": step.gang is not None,
                "elastic-gangs": bool(step.gang and step.gang.optional),
                "preemption": bool(step.priority),
                "protected-pods": step.protected,
                "queues": bool(step.queue),
            }
            return {feature for feature, wanted in needed.items() if wanted}
        case SetQueues(queues):
            return {"queues", *("queue-trees" for queue in queues if queue.parent)}
        case Quota() | Meddle("unrelated-quota" | "looser-quota"):
            return {"quota"}
        # Only a device plugin's death shows on the Node, where a scheduler can see it.
        case Fault("plugin-down", lasts=True):
            return {"node-plugin", "allocate-call"}
        case Fault("device-lost"):
            return {"own-plugin", "device-health"}
        case Fault("node-write-refused"):
            return {"own-plugin", "node-records", "hot-plug"}
        case Fault(kind) if kind in _OF_FAULTS:
            return {_OF_FAULTS[kind]}
    return set()
