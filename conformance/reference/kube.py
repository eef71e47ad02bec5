"""Just enough of a Kubernetes client."""

import json
import logging
import os
import ssl
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from http.client import HTTPException, HTTPResponse, HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

Obj = dict[str, Any]
_ACCOUNT = Path("/var/run/secrets/kubernetes.io/serviceaccount")
_CONTENT_TYPES = {"PATCH": "application/merge-patch+json"}


class TryAgainError(Exception):
    """Whatever failed, the cure is to look afresh and decide again."""


class Api:
    def __init__(self) -> None:
        if path := os.environ.get("KUBECONFIG"):
            config = json.loads(Path(path).read_text())
            cluster, self._token = config["clusters"][0]["cluster"], config["users"][0]["user"]["token"]
            self._address, authority = urlsplit(cluster["server"]).netloc, cluster["certificate-authority"]
        else:
            self._address = f"{os.environ['KUBERNETES_SERVICE_HOST']}:{os.environ['KUBERNETES_SERVICE_PORT']}"
            self._token, authority = (_ACCOUNT / "token").read_text(), _ACCOUNT / "ca.crt"
        self._tls = ssl.create_default_context(cafile=authority)
        self._idle: list[HTTPSConnection] = []
        self._answers = ContextVar[dict[str, Obj] | None]("answers", default=None)

    @contextmanager
    def one_look(self) -> Iterator[None]:
        """Within the block, this thread reads each path once."""
        token = self._answers.set({})
        try:
            yield
        finally:
            self._answers.reset(token)

    def get(self, path: str) -> Obj:
        if (answers := self._answers.get()) is None:
            return self.request("GET", path)
        if path not in answers:
            answers[path] = self.request("GET", path)
        return answers[path]

    def items(self, path: str) -> list[Obj]:
        return list(self.get(path)["items"])

    def annotate(self, path: str, changes: Obj) -> None:
        """A merge patch leaves other controllers' annotations alone. None removes a key."""
        self.request("PATCH", path, {"metadata": {"annotations": changes}})

    def request(self, method: str, path: str, body: Obj | None = None) -> Obj:
        try:
            connection = self._idle.pop()
        except IndexError:
            connection = HTTPSConnection(self._address, context=self._tls, timeout=25)
        try:
            answer: Obj = json.load(self._send(connection, method, path, body))
        except (OSError, HTTPException, ValueError) as error:
            raise TryAgainError(f"{method} {path}: {error}") from error
        self._idle.append(connection)
        return answer

    def watch(self, path: str) -> Iterator[Obj]:
        """Each change from now on, until the connection ends."""
        try:
            yield from map(
                json.loads,
                self._send(HTTPSConnection(self._address, context=self._tls), "GET", f"{path}?watch=1", None),
            )
        except (OSError, HTTPException, ValueError) as error:
            raise TryAgainError(f"watch {path}: {error}") from error

    def alarm(self, path: str, concern: Callable[[Obj], object]) -> threading.Event:
        """Is set when an object's `concern`, at first False, may have changed: a reason to look, never a fact."""
        changed = threading.Event()

        def follow() -> None:
            changed.set()
            last: dict[str, object] = {}
            for event in self.watch(path):
                obj = event["object"]
                if event["type"] not in ("ADDED", "MODIFIED"):
                    last.pop(obj["metadata"].get("uid"), None)
                    changed.set()
                elif last.get(uid(obj), False) != concern(obj):
                    last[uid(obj)] = concern(obj)
                    changed.set()

        in_background(follow)
        return changed

    def _send(self, connection: HTTPSConnection, method: str, path: str, body: Obj | None) -> HTTPResponse:
        headers = {
            "Authorization": f"Bearer {self._token}",
            "Content-Type": _CONTENT_TYPES.get(method, "application/json"),
        }
        connection.request(method, path, None if body is None else json.dumps(body).encode(), headers)
        response = connection.getresponse()
        if response.status >= 400:
            raise TryAgainError(f"{method} {path}: {response.status} {json.load(response).get('message')}")
        return response


def forever(work: Callable[[], None]) -> None:
    while True:
        try:
            work()
        except TryAgainError as error:
            logging.warning("%s", error)
            time.sleep(0.2)


def in_background(work: Callable[[], None]) -> None:
    threading.Thread(target=forever, args=(work,), daemon=True).start()


def wait_for(reached: Callable[[], object], what: str, seconds: float = 20) -> None:
    deadline = time.monotonic() + seconds
    while not reached():
        if time.monotonic() > deadline:
            raise TryAgainError(f"still waiting for {what}")
        time.sleep(0.1)


def annotations(obj: Obj) -> dict[str, str]:
    return dict(obj["metadata"].get("annotations") or {})


def uid(obj: Obj) -> str:
    return str(obj["metadata"]["uid"])


def pod_path(pod: Obj) -> str:
    return f"/api/v1/namespaces/{pod['metadata']['namespace']}/pods/{pod['metadata']['name']}"


def ended(pod: Obj) -> bool:
    return pod["status"]["phase"] in ("Succeeded", "Failed")
