"""Runs on each node: publishes its inventory, and makes the MIG slices match the pods that need them."""

import json
import logging
import socket
import time
from collections import Counter
from collections.abc import Collection
from contextlib import suppress

from conformance.reference import records
from conformance.reference.asks import mig_resource, quantity
from conformance.reference.kube import Api, Obj, TryAgainError, annotations, ended, forever, uid, wait_for
from conformance.reference.records import Use

Place = tuple[str, str, int]
"""A slice's card, profile and start."""


def place_of(use: Use) -> Place:
    return use.device, use.profile, use.units[0]


class Agent:
    def __init__(self, api: Api, node: str, driver: str) -> None:
        self.api, self.node, self.path, self._driver = api, node, f"/api/v1/nodes/{node}", driver
        self._published: Obj | None = None
        self._reconciled = 0.0

    def run(self) -> None:
        changed = (
            self.api.alarm("/api/v1/pods", self.concern)
            if self.ask(op="inventory")["hardware"]["family"] == "mig"
            else None
        )

        def turn() -> None:
            self.publish()
            if changed is None:
                time.sleep(0.25)
            elif changed.wait(0.25) or time.monotonic() > self._reconciled + 2:
                changed.clear()
                self.reconcile()
                self._reconciled = time.monotonic()

        forever(turn)

    def concern(self, pod: Obj) -> object:
        """What of a pod can change the slices that are wanted."""
        return not ended(pod) and annotations(pod).get(records.ORDER, False)

    def publish(self) -> None:
        hardware = self.ask(op="inventory")["hardware"]
        if hardware != self._published:
            self.api.annotate(self.path, {records.INVENTORY: json.dumps(hardware)})
            self._published = hardware

    def reconcile(self) -> None:
        """Each step compares what is with what should be, so it can be cut short or repeated at any point."""
        orders = self.orders()
        wanted = {place_of(use) for order in orders.values() for uses in records.decode(order) for use in uses}
        notes = annotations(self.api.get(self.path))
        if records.STALLED in notes:
            self.await_kubelet()
            self.api.annotate(self.path, {records.STALLED: None})
        for key, receipt in notes.items():
            if key.startswith(records.RECEIPT) and key.removeprefix(records.RECEIPT) not in orders:
                self.release(key, receipt, wanted)
        self.sweep(wanted)
        for device, profile, start in wanted - self.slices().keys():
            self.ask(op="create", device=device, profile=profile, start=start)
            logging.info("made %s at %d of %s", profile, start, device)
        receipts = {records.RECEIPT + pod: order for pod, order in orders.items()}
        if not receipts.items() <= notes.items():
            self.await_kubelet()
            self.api.annotate(self.path, receipts)

    def orders(self) -> dict[str, str]:
        """The order of each pod that holds slices here or is about to, by UID."""
        orders = {}
        for pod in self.api.items("/api/v1/pods"):
            if self.node in (pod["spec"].get("nodeName"), records.ordered_on(pod)) and not ended(pod):
                with suppress(KeyError, ValueError):
                    records.decode(order := annotations(pod)[records.ORDER])
                    orders[uid(pod)] = order
        return orders

    def release(self, key: str, receipt: str, wanted: Collection[Place]) -> None:
        with suppress(ValueError):
            for uses in records.decode(receipt):
                for place in map(place_of, uses):
                    if place not in wanted:
                        self.tear_down(place)
        self.api.annotate(self.path, {key: None})

    def sweep(self, wanted: Collection[Place]) -> None:
        """A slice has no receipt if its pod went away, or we were killed, just after it was made."""
        for place in self.slices().keys() - wanted:
            self.tear_down(place)

    def tear_down(self, place: Place) -> None:
        """A slice that is already gone needs nothing more."""
        if slice_id := self.slices().get(place):
            self.ask(op="destroy", id=slice_id)
            logging.info("destroyed %s", place)
            # Were the next slice made at once, the old count could pass for the new one.
            self.await_kubelet()

    def await_kubelet(self) -> None:
        def advertised() -> bool:
            hardware = self.ask(op="inventory")["hardware"]
            healthy = {card["id"] for card in hardware["devices"] if card["healthy"]}
            true = Counter(profile for card, profile, _ in self.slices() if card in healthy)
            said = self.api.get(self.path)["status"].get("allocatable", {})
            return all(
                quantity(said.get(mig_resource(p["name"]), "0")) == true[p["name"]] for p in hardware["profiles"]
            )

        try:
            wait_for(advertised, "the kubelet to advertise the slices", seconds=4)
        except TryAgainError:
            # A dead plugin shows only now: a MIG node with no slices advertises none anyway.
            self.api.annotate(self.path, {records.STALLED: "true"})
            raise

    def slices(self) -> dict[Place, str]:
        listed = self.ask(op="inventory")["slices"]
        return {(each["device"], each["profile"], each["start"]): each["id"] for each in listed}

    def ask(self, **request: object) -> Obj:
        try:
            with socket.socket(socket.AF_UNIX) as driver:
                driver.connect(self._driver)
                driver.sendall(json.dumps(request).encode() + b"\n")
                answer: Obj = json.loads(driver.makefile().readline())
        except (OSError, ValueError) as error:
            raise TryAgainError(f"the driver: {error}") from error
        if "error" in answer:
            raise TryAgainError(f"the driver: {answer['error']}")
        return answer
