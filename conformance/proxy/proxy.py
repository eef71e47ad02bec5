"""The API server as a target's components see it. Each has its own token, so one write of one can be singled out."""

import asyncio
import logging
import secrets
import ssl
import threading
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any, TypeVar

import uvloop
from aiohttp import ClientError, ClientResponse, ClientSession, ClientTimeout, TCPConnector, web
from trustme import CA
from yarl import URL

from conformance.kube.api import Access, Obj
from conformance.model import history as h
from conformance.model.deadlines import Seconds
from conformance.process.ports import free_port
from conformance.proxy import statuses
from conformance.proxy.delays import sort_of
from conformance.proxy.traffic import STAND_IN, Traffic
from conformance.proxy.writes import Interception, InterceptionKind, Write

T = TypeVar("T")
_HOP_BY_HOP = {"host", "authorization", "connection", "content-length", "transfer-encoding", "accept-encoding"}


class Proxy:
    def __init__(self, upstream: Access, authority: CA, host: str) -> None:
        self.traffic = Traffic()
        self.host, self.port = host, free_port(host)
        self._upstream = upstream
        self._watches: dict[ClientResponse, tuple[str, str]] = {}
        self._webhooks: dict[str, Callable[[Obj], Obj]] = {}
        self._loop = uvloop.new_event_loop()
        threading.Thread(target=self._loop.run_forever, daemon=True).start()
        self._run(self._start(authority))

    def access_for(self, component: str, *, account: str = "") -> Access:
        token = secrets.token_hex(16)
        self.traffic.tokens[token] = component
        if account:
            self.traffic.accounts[token] = account
        return Access(f"https://{self.host}:{self.port}", self._upstream.ca, token)

    def serve_webhook(self, answer: Callable[[Obj], Obj]) -> str:
        """The URL at which the API server can call a webhook of the harness. No fault reaches it."""
        path = f"/webhooks/{secrets.token_hex(16)}"
        self._webhooks[path] = answer
        return f"https://{self.host}:{self.port}{path}"

    def break_watches(self) -> None:
        """Ends each watch of the target, and answers its next try with 410, so that it has to list again."""

        async def sever() -> None:
            watches = {response: watcher for response, watcher in self._watches.items() if watcher[0] != STAND_IN}
            for response, watcher in watches.items():
                self.traffic.stale_watches.add(watcher)
                response.close()
            if watches:
                self.traffic.record(h.Fired(h.Disruption.CUT_OFF, f"ended {len(watches)} watches"))

        self._run(sever())

    def disarm(self, fault: Interception) -> None:
        """Once this returns, no write can come to match it."""

        async def remove() -> None:
            self.traffic.faults.remove(fault)

        self._run(remove())
        fault.let_go.set()

    def close(self) -> None:
        self._run(self._session.close())
        self._run(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)

    def _run(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    async def _start(self, authority: CA) -> None:
        serving = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        authority.issue_cert(self.host).configure_cert(serving)
        calling = ssl.create_default_context(cafile=self._upstream.ca)
        if self._upstream.cert:
            calling.load_cert_chain(self._upstream.cert, self._upstream.key)
        self._session = ClientSession(
            connector=TCPConnector(ssl=calling, limit=0), timeout=ClientTimeout(), skip_auto_headers=["Accept-Encoding"]
        )
        app = web.Application(client_max_size=1 << 24)
        app.router.add_route("*", "/{path:.*}", self._handle)
        # Components are killed in mid-request all the time, and each would be logged as an error.
        logging.getLogger("aiohttp.server").disabled = True
        self._runner = web.AppRunner(
            app, handler_cancellation=True, access_log=None, shutdown_timeout=Seconds.PROXY_SHUTDOWN
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, self.host, self.port, ssl_context=serving).start()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if answer := self._webhooks.get(request.path):
            return web.json_response(await asyncio.to_thread(answer, await request.json()))
        traffic = self.traffic
        component = traffic.tokens.get(_token(request))
        if component is None:
            return statuses.unauthorized()
        body = await request.read()
        if traffic.cut_off and component != STAND_IN:
            traffic.record(h.Fired(h.Disruption.CUT_OFF, f"held: {component}: {request.method} {request.path}"))
            # A node agent that starts meanwhile is as ready as it can be.
            traffic.callers.add(component)
        while traffic.cut_off and component != STAND_IN:
            await asyncio.sleep(0.05)
        try:
            if request.method == "GET":
                traffic.callers.add(component)
                return await self._read(request, component, traffic)
            reply = await self._write(request, Write.of(component, request.method, request.path, body), traffic)
            traffic.callers.add(component)
            return reply
        except ClientError:
            return statuses.unavailable()

    async def _forward(self, request: web.Request, body: bytes | None) -> ClientResponse:
        headers = {key: value for key, value in request.headers.items() if key.lower() not in _HOP_BY_HOP}
        if account := self.traffic.accounts.get(_token(request)):
            headers["Impersonate-User"] = account
        if self._upstream.token:
            headers["Authorization"] = f"Bearer {self._upstream.token}"
        url = URL(self._upstream.server + request.raw_path, encoded=True)
        return await self._session.request(request.method, url, headers=headers, data=body, allow_redirects=False)

    async def _read(self, request: web.Request, component: str, traffic: Traffic) -> web.StreamResponse:
        watching, watcher = statuses.is_watch(request.path, request.query), (component, request.path)
        if watcher in traffic.stale_watches:
            traffic.stale_watches.discard(watcher)
            if watching and statuses.can_expire(request.query):
                return statuses.expired(request.query["resourceVersion"])
        read = Write.of(component, request.method, request.path, b"")
        if watching:
            # The server may answer only with the first event.
            traffic.watchers.add((component, sort_of(read)))
        elif _refused(read, request.path, traffic):
            return statuses.unavailable()
        if traffic.slow_lists:
            await traffic.slow_lists.hold(read, watching, request.query)
        async with await self._forward(request, None) as answer:
            if not watching or answer.status != 200:
                return await _copy(answer)
            stream = web.StreamResponse(headers=_headers(answer))
            await stream.prepare(request)
            self._watches[answer] = watcher
            try:
                with suppress(ClientError, ConnectionError):
                    async for chunk in answer.content.iter_any():
                        if traffic.lagging_watches:
                            await traffic.lagging_watches.hold(read)
                        await stream.write(chunk)
            finally:
                del self._watches[answer]
            return stream

    async def _write(self, request: web.Request, write: Write, traffic: Traffic) -> web.Response:
        exposed = write.component != STAND_IN and not write.routine
        fault = next((fault for fault in list(traffic.faults) if exposed and fault.claims(write)), None)
        if fault is None:
            return await self._pass_on(request, write, traffic, "")
        holds = fault.kind is InterceptionKind.HOLD
        effect = f"{fault.kind}: {write.component}: {write.method} {write.resource} {write.name}".strip()
        traffic.record(h.Fired(h.Disruption.WRITE, effect, fault.subject, blocking=holds))
        if write.component in traffic.plugins and write.resource != "nodes":
            traffic.record(h.Fired(h.Disruption.FAILED_ALLOCATE, effect, traffic.plugins[write.component]))
        try:
            if holds:
                fault.fired.set()
                while not fault.let_go.is_set():
                    await asyncio.sleep(0.02)
            reply = await self._pass_on(request, write, traffic, fault.kind)
            if fault.kind is InterceptionKind.KILL:
                await asyncio.to_thread(fault.kill, write.component)
        finally:
            # A sender that is killed takes this handler with it.
            fault.fired.set()
        return statuses.timed_out() if fault.kind is InterceptionKind.LOSE_REPLY else reply

    async def _pass_on(self, request: web.Request, write: Write, traffic: Traffic, fault: str) -> web.Response:
        if fault == InterceptionKind.REFUSE:
            await asyncio.sleep(Seconds.SLOW_REFUSAL)
            reply = statuses.unavailable()
        else:
            if write.evicts:
                traffic.evicting(write)
            async with await self._forward(request, write.body) as answer:
                reply = await _copy(answer)
        if reply.status == 201 and not write.routine and not write.name and write.resource != "bindings":
            traffic.created.add(request.path)
        if not write.routine:
            names = (write.component, write.method, write.resource, write.name)
            traffic.record(h.Written(*names, reply.status, str(fault)))
        return reply


def _refused(read: Write, path: str, traffic: Traffic) -> bool:
    exposed = traffic.exposed(read.component) and not read.routine
    if fault := next((fault for fault in list(traffic.faults) if exposed and fault.claims(read)), None):
        traffic.record(h.Fired(h.Disruption.WRITE, f"{fault.kind}: {read.component}: GET {path}", fault.subject))
        fault.fired.set()
    return fault is not None


def _token(request: web.Request) -> str:
    return request.headers.get("Authorization", "").removeprefix("Bearer ")


def _headers(answer: ClientResponse) -> dict[str, str]:
    return {key: value for key, value in answer.headers.items() if key.lower() not in _HOP_BY_HOP}


async def _copy(answer: ClientResponse) -> web.Response:
    return web.Response(status=answer.status, headers=_headers(answer), body=await answer.read())
