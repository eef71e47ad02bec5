"""Run by test_proxy.py inside a worker: each failure that the proxy injects, beside the real server's."""

import json
import re
import ssl
from http.client import HTTPSConnection
from urllib.parse import urlsplit

from conformance import case
from conformance.lab.lab import operations_of
from conformance.proxy.writes import Interception, InterceptionKind

MAPS = "/api/v1/namespaces/default/configmaps"


def call(access, method, path, body=None, token=None):
    connection = HTTPSConnection(urlsplit(access.server).netloc, context=ssl.create_default_context(cafile=access.ca))
    headers = {"Authorization": f"Bearer {token or access.token}", "Content-Type": "application/json"}
    connection.request(method, path, body and json.dumps(body), headers)
    return connection.getresponse()


def form(response):
    """All but the digits of its message. A 503 has no wording of its own: that is its cause's."""
    said = json.loads(response.read())
    status = said.get("object", said)
    status["message"] = re.sub(r"\d+", "N", status["message"]) if status["code"] != 503 else ""
    return response.status, response.headers.get_content_type(), said


def alike(ours, real):
    assert ours == real, f"{ours} != {real}"


@case("proxy", on="t4")
def test_proxy(lab):
    """The proxy fails as the API server does."""
    proxy = operations_of(lab).target.proxy
    real, ours = proxy._upstream, proxy.access_for("client")

    assert form(call(ours, "GET", MAPS, token="wrong")) == form(call(real, "GET", MAPS, token="wrong"))

    def injected(kind):
        proxy.traffic.faults.append(Interception("test", lambda write: write.component == "client", kind))
        return form(call(ours, "POST", MAPS, {"metadata": {"generateName": "a"}}))

    alike(
        injected(InterceptionKind.LOSE_REPLY),
        form(call(real, "POST", f"{MAPS}?timeout=1ns", {"metadata": {"name": "b"}})),
    )
    services = "/api/v1/namespaces/default/services"
    call(real, "POST", services, {"metadata": {"name": "none"}, "spec": {"ports": [{"port": 80}]}}).read()
    call(real, "POST", "/api/v1/namespaces/default/endpoints", {"metadata": {"name": "none"}}).read()
    alike(injected(InterceptionKind.REFUSE), form(call(real, "GET", f"{services}/none/proxy")))

    refusal = Interception("test", lambda read: read.component == "client", InterceptionKind.REFUSE, reads=True)
    proxy.traffic.faults.append(refusal)
    assert call(ours, "POST", MAPS, {"metadata": {"generateName": "a"}}).status == 201
    alike(form(call(ours, "GET", MAPS)), form(call(real, "GET", f"{services}/none/proxy")))
    assert call(ours, "GET", MAPS).status == 200

    # A resource that is younger than revision 2 has none of its history from then.
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": {"type": "object"}}}
    spec = {
        "group": "a.test",
        "scope": "Cluster",
        "names": {"plural": "things", "kind": "Thing"},
        "versions": [version],
    }
    definition = {"metadata": {"name": "things.a.test"}, "spec": spec}
    call(real, "POST", "/apis/apiextensions.k8s.io/v1/customresourcedefinitions", definition).read()
    lab.await_notice()
    call(real, "GET", "/apis/a.test/v1/things").read()
    lab.await_notice()
    expired = form(call(real, "GET", "/apis/a.test/v1/things?watch=true&resourceVersion=2"))
    assert expired[2]["object"]["code"] == 410, expired

    now = json.loads(call(real, "GET", MAPS).read())["metadata"]["resourceVersion"]
    older = "/api/v1/watch/namespaces/default/configmaps?"
    for path in [*(f"{MAPS}?watch={word}&" for word in ("true", "True", "1", "yes")), older]:
        watch = call(ours, "GET", f"{path}resourceVersion={now}")
        proxy.break_watches()
        assert (watch.status, watch.read()) == (200, b""), path
        alike(form(call(ours, "GET", f"{path}resourceVersion={now}")), expired)
    for word in ("false", "False", "0"):
        assert json.loads(call(ours, "GET", f"{MAPS}?watch={word}").read())["kind"] == "ConfigMapList"


@case("asserting", on="t4")
def test_asserting(lab):
    """A pod gets the second card."""
    assert lab.run().devices == ["GPU-node-a-1"], "it got another card"
