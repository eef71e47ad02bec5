"""A collection of objects, kept current by a watch."""

import threading
from collections.abc import Callable

from conformance.kube.api import Api, Obj
from conformance.model.errors import HarnessError
from conformance.process.waiting import poll

Listener = Callable[[Obj, bool], None]
"""Hears each state of each object, in the store's order, and whether the object is gone."""


def revision(obj: Obj) -> int:
    return int(obj["metadata"]["resourceVersion"])


class Mirror:
    """It never lists twice: a history with a gap proves nothing, so a lost watch is an error."""

    def __init__(self, api: Api, path: str) -> None:
        self._api, self._path = api, path
        listing = api.get(path)
        self._objects: dict[str, Obj] = {obj["metadata"]["uid"]: obj for obj in listing["items"]}
        self._listener: Listener | None = None
        self._lock = threading.Lock()
        self._failure: Exception | None = None
        threading.Thread(target=self._follow, args=(str(revision(listing)),), daemon=True).start()

    def listen(self, listener: Listener | None) -> None:
        with self._lock:
            self._listener = listener

    def get(self, uid: str) -> Obj | None:
        return self._objects.get(uid)

    def all(self) -> list[Obj]:
        return list(self._objects.values())

    def check(self) -> None:
        if self._failure:
            raise HarnessError(f"the watch of {self._path} broke: {self._failure}") from self._failure

    def catch_up(self, seconds: float) -> None:
        """Returns once the listener has heard all that happened before this call."""
        before = set(self._objects)
        listed = {obj["metadata"]["uid"]: revision(obj) for obj in self._api.items(self._path)}

        def current() -> bool:
            self.check()
            with self._lock:
                known = {uid: revision(obj) for uid, obj in self._objects.items()}
            missing = listed.keys() - known.keys()
            if missing:
                missing &= {obj["metadata"]["uid"] for obj in self._api.items(self._path)}
            stale = [uid for uid in known if known[uid] < listed.get(uid, 0) or (uid in before and uid not in listed)]
            return not missing and not stale

        poll(current, seconds=seconds, what=f"the watch of {self._path} to catch up", every=0.02)

    def _follow(self, since: str) -> None:
        try:
            while True:
                for event in self._api.watch(self._path, since):
                    if event["type"] == "ERROR":
                        raise HarnessError(event["object"]["message"])
                    since = str(revision(event["object"]))
                    if event["type"] != "BOOKMARK":
                        self._hear(event["object"], gone=event["type"] == "DELETED")
        except Exception as error:
            self._failure = error

    def _hear(self, obj: Obj, *, gone: bool) -> None:
        # The listener goes first, so that whoever finds an object here finds it in the history too.
        with self._lock:
            if self._listener:
                self._listener(obj, gone)
            if gone:
                self._objects.pop(obj["metadata"]["uid"], None)
            else:
                self._objects[obj["metadata"]["uid"]] = obj
