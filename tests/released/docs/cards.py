import json
from functools import partial

from conformance.dialects.api import (
    AllocateError,
    CannotExpressError,
    Delivery,
    DevicePlugin,
    Dialect,
    Follower,
    Part,
    annotations,
    limits_of,
    promise_by_slot,
)

CARD, CARDS, PLACED = "example.com/card", "example.com/cards", "example.com/placed"


def parts(record):
    placed = json.loads(record)
    return (Part(placed["card"], memory=placed["memory"], compute=placed["compute"]),)


class Cards(Dialect):
    families = ("vgpu",)
    pod_records = (PLACED,)
    node_records = (CARDS,)

    def limits(self, share, hardware):
        if share.count != 1 or share.percent:
            raise CannotExpressError("a container asks for MiB of one card")
        memory = share.spelled or share.memory_on(hardware.memory)
        return {CARD: 1, "example.com/memory": memory, "example.com/compute": share.compute}

    def attach(self, node):
        def slots():
            cards, split = node.hardware.devices, node.hardware.split
            return {f"{card.id}-{slot}": card.healthy for card in cards for slot in range(split)}

        follower = Follower(self.context, node.name, [CARD])
        node.publish(partial(self._advertise, node))
        node.serve(DevicePlugin(CARD, slots, partial(self._allocate, node, follower)))

    def grant(self, delivery, silicon, share):
        return parts(delivery.env["EXAMPLE_CARD"]) if "EXAMPLE_CARD" in delivery.env else ()

    def promise(self, pod, silicon):
        try:
            slots = [parts(annotations(pod)[PLACED])]
        except (KeyError, ValueError, TypeError):
            return None
        return promise_by_slot(slots, [each for each in pod["spec"]["containers"] if CARD in limits_of(each)])

    def _advertise(self, node):
        hardware = node.hardware
        healthy = [card.id for card in hardware.devices if card.healthy]
        cards = json.dumps({"ids": healthy, "memory": hardware.memory, "split": hardware.split})
        self.api.patch(f"/api/v1/nodes/{node.name}", {"metadata": {"annotations": {CARDS: cards}}})

    def _allocate(self, node, follower, ids):
        pod = follower.take(CARD, len(ids)).pod
        if PLACED not in annotations(pod):
            raise AllocateError("the scheduler chose no card for this pod")
        node.silicon.open()
        return Delivery({"EXAMPLE_CARD": annotations(pod)[PLACED]})
