"""Requests to the API server, as plain JSON."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

from urllib3.exceptions import HTTPError

from conformance.model.deadlines import Seconds
from conformance.model.errors import HarnessError

Obj = dict[str, Any]
"""A Kubernetes object, as it is on the wire."""


@dataclass(frozen=True)
class Access:
    """Where the API is, and who we are to it: a token, or a client certificate and its key."""

    server: str
    ca: Path
    token: str = ""
    cert: Path | None = None
    key: Path | None = None

    def write_kubeconfig(self, path: Path, *, namespace: str = "default") -> Path:
        user = {"token": self.token} if self.token else {"client-certificate": self.cert, "client-key": self.key}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "clusters": [{"name": "lab", "cluster": {"server": self.server, "certificate-authority": self.ca}}],
            "users": [{"name": "lab", "user": user}],
            "contexts": [{"name": "lab", "context": {"cluster": "lab", "user": "lab", "namespace": namespace}}],
            "current-context": "lab",
        }
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
        path.write_text(json.dumps(config, default=str))
        return path


class ApiError(HarnessError):
    """The API server said no, or with status 0 could not be reached."""

    def __init__(self, request: str, status: int, message: str) -> None:
        super().__init__(f"{request}: {f'the API server answered {status}' if status else 'no API server'}: {message}")
        self.status = status
        self.message = message


@contextmanager
def if_present() -> Iterator[None]:
    try:
        yield
    except ApiError as error:
        if error.status != 404:
            raise


class Api:
    """Paths are the server's own, such as `/api/v1/nodes/node-a`."""

    def __init__(self, access: Access) -> None:
        # Imported here, as it is slow: the first process needs no client, and a worker's API server boots meanwhile.
        from kubernetes.client import ApiClient, ApiException, Configuration

        self.access = access
        self._unreachable = (HTTPError, ApiException)
        settings = Configuration(
            host=access.server,
            ssl_ca_cert=str(access.ca),
            cert_file=access.cert and str(access.cert),
            key_file=access.key and str(access.key),
            retries=0,
            connection_pool_maxsize=16,
            proxy="",
        )
        self._client = ApiClient(settings)
        self._resources: dict[tuple[str, str], Obj] = {}

    def get(self, path: str, **query: str) -> Obj:
        return self.request("GET", path, None, **query)

    def find(self, path: str) -> Obj | None:
        """The object, or None if there is none."""
        with if_present():
            return self.get(path)
        return None

    def items(self, path: str, **query: str) -> list[Obj]:
        return list(self.get(path, **query)["items"])

    def names(self, path: str) -> set[str]:
        """Those of a collection, without the cost of its objects."""
        accept = "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
        listing = json.loads(self._read("GET", path, None, {"Accept": accept}, {}))
        return {item["metadata"]["name"] for item in listing["items"] or ()}

    def create(self, obj: Obj, **query: str) -> Obj:
        return self.request("POST", self.collection_of(obj), obj, **query)

    def apply(self, obj: Obj) -> Obj:
        """Creates the object, or makes our fields of it as given."""
        path, kind = self.path_of(obj), "application/apply-patch+yaml"
        return self.request("PATCH", path, obj, content_type=kind, fieldManager="conformance", force="true")

    def patch(self, path: str, change: Obj) -> Obj:
        return self.request("PATCH", path, change, content_type="application/merge-patch+json")

    def delete(self, path: str, **query: str) -> None:
        """Deletes an object or a whole collection. One that is already gone is no error."""
        with if_present():
            self.request("DELETE", path, None, **query)

    def collection_of(self, obj: Obj) -> str:
        version, kind = obj["apiVersion"], obj["kind"]
        root = f"/apis/{version}" if "/" in version else f"/api/{version}"
        if (version, kind) not in self._resources:
            listed = self.get(root)["resources"]
            self._resources.update({(version, entry["kind"]): entry for entry in listed if "/" not in entry["name"]})
        if (resource := self._resources.get((version, kind))) is None:
            raise ApiError(f"GET {root}", 404, f"it serves no kind {kind}")
        scope = f"/namespaces/{obj['metadata'].get('namespace', 'default')}" if resource["namespaced"] else ""
        return f"{root}{scope}/{resource['name']}"

    def path_of(self, obj: Obj) -> str:
        return f"{self.collection_of(obj)}/{obj['metadata']['name']}"

    def request(
        self, method: str, path: str, body: Obj | None = None, *, content_type: str = "application/json", **query: str
    ) -> Obj:
        return dict(json.loads(self.text(method, path, body, content_type=content_type, **query)))

    def text(
        self, method: str, path: str, body: Obj | None = None, *, content_type: str = "application/json", **query: str
    ) -> str:
        return self._read(method, path, body, {"Content-Type": content_type}, query)

    def watch(self, path: str, revision: str) -> Iterator[Obj]:
        query = {"watch": "true", "resourceVersion": revision, "allowWatchBookmarks": "true"}
        try:
            rest = b""
            for chunk in self._open("GET", path, None, {}, query, None).stream(None):
                *lines, rest = (rest + chunk).split(b"\n")
                yield from map(json.loads, lines)
        except self._unreachable as error:
            raise ApiError(f"watch {path}", 0, str(error)) from error

    def _read(self, method: str, path: str, body: Obj | None, headers: Obj, query: dict[str, str]) -> str:
        try:
            return str(
                self._open(method, path, body, headers, query, Seconds.API_REQUEST).data.decode(errors="replace")
            )
        except self._unreachable as error:
            raise ApiError(f"{method} {path}", 0, str(error)) from error

    def _open(
        self, method: str, path: str, body: Obj | None, headers: Obj, query: dict[str, str], seconds: int | None
    ) -> Any:
        headers = {"Content-Type": "application/json", "Accept": "application/json, */*", **headers}
        if self.access.token:
            headers["Authorization"] = f"Bearer {self.access.token}"
        url = self.access.server + path + (f"?{urlencode(query)}" if query else "")
        response = self._client.call_api(method, url, headers, body, _request_timeout=seconds).response
        if response.status >= 400:
            said = response.data.decode(errors="replace")
            message = json.loads(said).get("message", said) if said.startswith("{") else said
            raise ApiError(f"{method} {path}", response.status, message)
        return response


def pod_path(pod: Obj) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


def annotations(obj: Obj) -> dict[str, str]:
    return dict(obj["metadata"].get("annotations") or {})


def annotate(api: Api, pod: Obj, changes: Obj) -> None:
    """Changes some of a pod's annotations. A pod that has gone meanwhile needs none."""
    with if_present():
        api.patch(pod_path(pod), {"metadata": {"annotations": changes}})


def condition(obj: Obj, kind: str) -> Obj:
    return next((entry for entry in obj.get("status", {}).get("conditions") or () if entry["type"] == kind), {})


def quantity(text: str) -> int:
    """A count as the API server prints it, where 2000 is `2k`."""
    from kubernetes.utils.quantity import parse_quantity

    return int(parse_quantity(text))
