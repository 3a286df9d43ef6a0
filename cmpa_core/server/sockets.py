"""The dashboard's websockets: ending one when its access does, and knowing which files it named.

Streamlit checks nobody once a socket is open, and gives a picture or download to anyone who has
its address.
"""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from cmpa_core.core.errors import InputError

_SECONDS_BETWEEN_CHECKS = 2
_MOST_REMEMBERED = 100_000
_MEDIA = "/media/"
_ADDRESS_FIELDS = ("url", "favicon", "image", "icon_image")  # no user's text is in these
_REFUSED = 1008


class Sockets:
    """Every open socket of one server."""

    def __init__(self) -> None:
        self._sent: OrderedDict[tuple[str, str], frozenset[str]] = OrderedDict()

    def was_sent(self, person: str, projects: frozenset[str], path: str) -> bool:
        """Whether a page gave this person the address, and they have lost no project since."""
        then = self._sent.get((person, path))
        return then is not None and then <= projects

    async def serve(
        self,
        dashboard: ASGIApp,
        person: str,
        projects: frozenset[str],
        projects_now: Callable[[], frozenset[str] | None],
        scope: Scope,
        receive: Receive,
        send: Send,
    ) -> None:
        """Run a socket until it ends, or the person loses their session or a project."""
        ended = False

        async def allowed() -> bool:
            nonlocal ended, projects
            now = None
            with suppress(InputError):
                now = await run_in_threadpool(projects_now)
            if now is not None and now >= projects:
                projects = now
            elif not ended:
                ended = True
                with suppress(RuntimeError, OSError):  # the browser has just gone
                    await send({"type": "websocket.close", "code": _REFUSED})
            return not ended

        async def watch() -> None:
            while await allowed():
                await asyncio.sleep(_SECONDS_BETWEEN_CHECKS)

        async def checked_receive() -> Message:
            message = await receive()
            if message["type"] == "websocket.receive" and not await allowed():
                return {"type": "websocket.disconnect", "code": _REFUSED}
            return message

        async def noting_send(message: Message) -> None:
            if ended:
                return
            if _MEDIA.encode() in (content := message.get("bytes") or b""):
                for address in _addresses(ForwardMsg.FromString(content)):
                    self._sent[person, address] = projects
                    self._sent.move_to_end((person, address))
                while len(self._sent) > _MOST_REMEMBERED:
                    self._sent.popitem(last=False)
            await send(message)

        watcher = asyncio.create_task(watch())
        try:
            await dashboard(scope, checked_receive, noting_send)
        finally:
            watcher.cancel()


def _addresses(message: Any) -> Iterator[str]:
    for field, value in message.ListFields():
        if field.name in _ADDRESS_FIELDS and isinstance(value, str) and value.startswith(_MEDIA):
            yield value
        elif field.message_type and not field.message_type.GetOptions().map_entry:
            for each in [value] if hasattr(value, "ListFields") else value:
                yield from _addresses(each)
