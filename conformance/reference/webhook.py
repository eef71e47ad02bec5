"""Sends each pod that asks for a device to our scheduler.

It must be registered to fail closed: a pod's scheduler cannot be changed later, so one that slips past waits for ever.
"""

import base64
import json

from conformance.reference.asks import Reader
from conformance.reference.kube import Api, Obj


class Webhook:
    def __init__(self, api: Api, reader: Reader, scheduler_name: str) -> None:
        self.api, self.reader, self.scheduler_name = api, reader, scheduler_name

    def mutate(self, review: Obj) -> Obj:
        response = {"uid": review["request"]["uid"], "allowed": True}
        if self.reader.asks(review["request"]["object"]):
            patch = [{"op": "add", "path": "/spec/schedulerName", "value": self.scheduler_name}]
            response |= {"patchType": "JSONPatch", "patch": base64.b64encode(json.dumps(patch).encode()).decode()}
        return {"apiVersion": review["apiVersion"], "kind": "AdmissionReview", "response": response}
