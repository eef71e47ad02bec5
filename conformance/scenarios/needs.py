"""The features that a target must claim for a step to be fair to it."""

from conformance.faults import FAULTS
from conformance.model.share import Share
from conformance.scenarios.steps import Fault, Meddle, Quota, SetQueues, Step, Submit, containers_of, shares_of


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
                "annotation-state": bool(step.copies),
                "gangs": step.gang is not None,
                "elastic-gangs": bool(step.gang and step.gang.optional),
                "preemption": bool(step.priority),
                "protected-pods": step.protected,
                "queues": bool(step.queue),
            }
            of_fault = FAULTS[step.fault].features if step.fault else ()
            return {*of_fault, *(feature for feature, wanted in needed.items() if wanted)}
        case SetQueues(queues):
            return {"queues", *("queue-trees" for queue in queues if queue.parent)}
        case Quota() | Meddle("unrelated-quota" | "looser-quota"):
            return {"quota"}
        case Fault(kind, lasts=lasts):
            return {*FAULTS[kind].features, *(FAULTS[kind].features_to_last if lasts else ())}
    return set()
