"""The API server's own ways to fail, in its own form on the wire."""

import json
from collections.abc import Mapping

from aiohttp import web


def is_watch(path: str, query: Mapping[str, str]) -> bool:
    """The server takes any value for true but these two. `/watch/` in the path is the older spelling."""
    parts = path.strip("/").split("/")
    return query.get("watch", "0").lower() not in ("0", "false") or parts[2 if parts[0] == "api" else 3 :][:1] == [
        "watch"
    ]


def can_expire(query: Mapping[str, str]) -> bool:
    """A watch that starts with the present state has nothing to miss."""
    with_state = query.get("sendInitialEvents", "0").lower() not in ("0", "false")
    return query.get("resourceVersion", "") not in ("", "0") and not with_state


def expired(revision: str) -> web.Response:
    """The watch is accepted, and its only event is the error."""
    newer = int(revision) + 1 if revision.isdecimal() else revision
    return _json(
        200, {"type": "ERROR", "object": _status(410, "Expired", f"too old resource version: {revision} ({newer})")}
    )


def unauthorized() -> web.Response:
    return _json(401, _status(401, "Unauthorized", "Unauthorized"))


def unavailable() -> web.Response:
    return _json(503, _status(503, "ServiceUnavailable", "the server is currently unable to handle the request"))


def timed_out() -> web.Response:
    """The server's timeout filter answers while the write goes on. It names no kind and no content type."""
    status = _status(504, "Timeout", "Timeout: request did not complete within the allotted timeout") | {"details": {}}
    del status["kind"], status["apiVersion"]
    return web.Response(status=504, text=json.dumps(status) + "\n")


def _status(code: int, reason: str, message: str) -> dict[str, object]:
    head = {"kind": "Status", "apiVersion": "v1", "metadata": {}, "status": "Failure"}
    return {**head, "message": message, "reason": reason, "code": code}


def _json(code: int, body: Mapping[str, object]) -> web.Response:
    return web.Response(status=code, body=json.dumps(body).encode() + b"\n", content_type="application/json")
