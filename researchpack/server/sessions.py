"""Cancellation for clients of the handshake revisions, without tying them to one replica.

The MCP endpoint keeps no state, so any replica can answer any request. But these clients cancel in
a separate request, which names the first by a number that other clients use too. So each gets a
session id, which is only a label, and its cancellations are told to every replica.
"""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import anyio
from cachetools import TTLCache
from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from researchpack.server.access import current_caller
from researchpack.server.protection import MCP_PATH
from researchpack.store.replicas import Replicas
from researchpack.store.types import StoreError

SESSION_HEADER = "mcp-session-id"
IDLE = 1800  # seconds after which a session no longer counts as active
MOST_SESSIONS = 10_000  # that are counted


class Sessions:
    def __init__(self, replicas: Replicas) -> None:
        self.active: TTLCache[int, None] = TTLCache(MOST_SESSIONS, IDLE)
        self._replicas = replicas
        self._requests: dict[anyio.CancelScope, str | None] = {}
        replicas.handlers["cancel"] = self._cancel_here

    @contextmanager
    def open_request(self) -> Iterator[anyio.CancelScope]:
        with anyio.CancelScope() as request:
            self._requests[request] = None
            try:
                yield request
            finally:
                del self._requests[request]

    def name_request(self, request: anyio.CancelScope, session: str, number: object) -> None:
        self._requests[request] = _request_name(session, number)

    async def cancel(self, session: str, number: object) -> None:
        with suppress(StoreError):  # on another replica it then runs to its deadline
            await self._replicas.tell("cancel", _request_name(session, number))

    def cancel_all(self, after: float) -> None:
        for request in self._requests:
            request.deadline = anyio.current_time() + after

    def _cancel_here(self, name: str) -> None:
        for request, its_name in self._requests.items():
            if its_name == name:
                request.cancel()


def _request_name(session: str, number: object) -> str:
    return hashlib.sha256(json.dumps([current_caller().id, session, number]).encode()).hexdigest()


class SessionMiddleware:
    def __init__(self, app: ASGIApp, sessions: Sessions) -> None:
        self._app = app
        self._sessions = sessions

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] != MCP_PATH:
            await self._app(scope, receive, send)
            return
        with self._sessions.open_request() as request:
            exchange = _Exchange(self._sessions, request, scope, receive, send)
            await self._app(scope, exchange.receive, exchange.send)
        if request.cancelled_caught:
            await exchange.end()
        elif scope["method"] == "DELETE":
            self._sessions.active.pop(hash(exchange.session), None)


class _Exchange:
    """Watches one request go by. The endpoint reads its body only once it is authorised."""

    def __init__(
        self,
        sessions: Sessions,
        request: anyio.CancelScope,
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        self.session = Headers(scope=scope).get(SESSION_HEADER)
        self._sessions, self._request = sessions, request
        self._scope, self._receive, self._send = scope, receive, send
        self._body = bytearray()
        self._greeting = self._started = self._ended = False

    async def receive(self) -> Message:
        message = await self._receive()
        if message["type"] == "http.request":
            self._body += message.get("body", b"")
            if not message.get("more_body"):
                with suppress(ValueError, RecursionError):  # the endpoint will say what is wrong
                    await self._note(json.loads(self._body))
        return message

    async def _note(self, message: Any) -> None:
        match message:
            case {"method": "initialize"}:
                self.session, self._greeting = secrets.token_hex(16), True
            case _ if not self.session:
                return
            case {"method": "notifications/cancelled", "params": {"requestId": number}}:
                await self._sessions.cancel(self.session, number)
            case {"id": number}:
                self._sessions.name_request(self._request, self.session, number)
        self._sessions.active[hash(self.session)] = None

    async def send(self, message: Message) -> None:
        if message["type"] == "http.response.start":
            self._started = True
            if self._greeting and self.session:
                MutableHeaders(scope=message)[SESSION_HEADER] = self.session
        else:
            self._ended = not message.get("more_body")
        await self._send(message)

    async def end(self) -> None:
        """A cancelled request gets no answer, only the end of its stream."""
        if not self._started:
            empty = Response(media_type="text/event-stream")
            await empty(self._scope, self._receive, self._send)
        elif not self._ended:
            await self._send({"type": "http.response.body"})
