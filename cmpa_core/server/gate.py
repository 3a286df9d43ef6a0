"""The gate that every request passes. Whatever it does not list is refused."""

import re
from collections.abc import Callable
from functools import partial
from urllib.parse import quote, urlencode

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import compile_path
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cmpa_core.core.errors import InputError
from cmpa_core.project.database import ROLES, NotAllowed
from cmpa_core.server.accounts import Account
from cmpa_core.server.routes import Call, Refusal, Route, Routes, Server, page
from cmpa_core.server.sockets import Sockets

PERSON_HEADER = "x-cmpa-person"
"""How the dashboard is told who has signed in. A client's own copy is removed."""

UPLOAD_MEGABYTES = 500
_UPLOAD = "/_stcore/upload_file/"
_STREAMLITS_OWN = ("_stcore", "api", "app", "auth", "component", "oauth2callback")
_DASHBOARD_NEEDS = ("/_stcore/health", "/_stcore/host-config", "/_stcore/bidi-components/")
_HEADERS = {"x-content-type-options": "nosniff", "x-frame-options": "SAMEORIGIN"}
_HEADERS |= {"referrer-policy": "same-origin"}
_WITH_STATUS = {
    401: {"www-authenticate": "Bearer"},
    429: {"retry-after": "300"},
    503: {"retry-after": "5"},
}


class Gate:
    """An ASGI application: the `routes`, and behind them the dashboard for curators and admins."""

    def __init__(self, server: Server, routes: Routes, dashboard: ASGIApp) -> None:
        self._server, self._dashboard = server, dashboard
        self._routes = [(compile_path(each.path)[0], each) for each in routes]
        self._sockets = Sockets()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._dashboard(scope, receive, send)
        connection = HTTPConnection(scope)
        send = partial(self._send_with_headers, scope, send)
        try:
            self._check_source(connection)
            secret = self._secret(connection)
            account = (
                await run_in_threadpool(self._server.team.accounts.holder, secret)
                if secret
                else None
            )
            if scope["type"] == "http" and (route := self._route(scope)):
                app: ASGIApp = await self._answer(route, Request(scope, receive), account)
            else:
                app = await run_in_threadpool(self._dashboard_for, connection, account, secret)
        except ClientDisconnect:
            return None
        except InputError as error:
            if scope["type"] == "websocket":
                return await send({"type": "websocket.close", "code": 1008})
            app = _refusing(error, connection)
        return await app(scope, receive, send)

    def _check_source(self, connection: HTTPConnection) -> None:
        """Refuse a foreign Host, a way round the proxy, and a write that another site started."""
        address, headers = self._server.address, connection.headers
        host = headers.get("host", "").lower()
        if re.sub(r":\d+$", "", host).strip("[]") not in address.hosts:
            raise Refusal(400, "This server does not answer to that host name.")
        if address.secure and connection.scope["scheme"] not in ("https", "wss"):
            remedy = "The proxy must send X-Forwarded-Proto: https."
            raise Refusal(400, "This server is reached only through its proxy.", remedy)
        if connection.scope.get("method") in ("GET", "HEAD"):
            return
        own = f"{'https' if address.secure else 'http'}://{host}"
        foreign = headers.get("origin", own).lower() not in (own, address.url)
        if foreign or headers.get("sec-fetch-site", "none") not in ("same-origin", "none"):
            raise Refusal(403, "The request came from another site.")

    def _secret(self, connection: HTTPConnection) -> str:
        scheme, _, token = connection.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return token.strip()
        return connection.cookies.get(self._server.cookie, "")

    def _route(self, scope: Scope) -> Route | None:
        matches = [
            (it, found) for path, it in self._routes if (found := path.fullmatch(scope["path"]))
        ]
        for route, found in matches:
            if route.method == scope["method"].replace("HEAD", "GET"):
                scope["path_params"] = found.groupdict()
                return route
        return None

    async def _answer(self, route: Route, request: Request, account: Account | None) -> Response:
        folder = None
        if route.access != "open" and account is None:
            raise _not_signed_in()
        if account and route.access in ROLES:
            workspace, name = (
                self._server.team.workspace_of(account),
                request.path_params["project"],
            )
            folder = await run_in_threadpool(workspace.folder_of, name, route.access)
        body = bytearray()
        _check_length(request, route.most_bytes)
        async for chunk in request.stream():
            body += chunk
            if len(body) > route.most_bytes:
                raise _too_long(route.most_bytes)
        call = Call(self._server, request, bytes(body), account, folder)
        return await run_in_threadpool(route.handler, call)

    def _dashboard_for(
        self, connection: HTTPConnection, account: Account | None, secret: str
    ) -> ASGIApp:
        """Streamlit, for those of its routes that the dashboard needs and this person may use."""
        if account is None:
            raise _not_signed_in()
        scope, path = connection.scope, connection.scope["path"]
        kept = [pair for pair in scope["headers"] if pair[0] != PERSON_HEADER.encode()]
        scope["headers"] = [*kept, (PERSON_HEADER.encode(), quote(account.name).encode())]
        workspace = self._server.team.workspace_of(account)
        if (projects := self._projects(secret)) is None:
            remedy = "If you were asked to answer tasks, use the link that you were sent."
            raise NotAllowed("The dashboard is for curators and admins.", remedy)
        if scope["type"] == "websocket":
            still: Callable[[], frozenset[str] | None] = partial(self._projects, secret)
            return partial(self._sockets.serve, self._dashboard, account.name, projects, still)
        if path.startswith(_UPLOAD):
            if not (account.manages or workspace.roles("admin")):
                raise NotAllowed("Only an admin adds files.")
            if scope["method"] == "PUT" and "content-length" not in connection.headers:
                raise Refusal(411, "An upload must say its length.")
            _check_length(connection, UPLOAD_MEGABYTES * 2**20)
            return self._dashboard
        first = path.strip("/").partition("/")[0]
        needed = first not in _STREAMLITS_OWN or path.startswith(_DASHBOARD_NEEDS)
        shown = first != "media" or self._sockets.was_sent(account.name, projects, path)
        if not (needed and shown and scope["method"] in ("GET", "HEAD")):
            raise Refusal(404, "There is nothing at this address.")
        return self._dashboard

    def _projects(self, secret: str) -> frozenset[str] | None:
        """The projects whose dashboard a session may see now; None if it may see none at all."""
        team = self._server.team
        if (account := team.accounts.holder(secret)) is None:
            return None
        if account.manages:
            return frozenset()  # they cannot lose any one of them
        return frozenset(team.workspace_of(account).roles("curator")) or None

    async def _send_with_headers(self, scope: Scope, send: Send, message: Message) -> None:
        if message["type"] == "http.response.start":
            headers = MutableHeaders(scope=message)
            headers.update(_HEADERS)
            # A shared cache must keep nothing. Only the browser keeps Streamlit's scripts.
            static = scope["path"].startswith("/static/") and message["status"] == 200
            headers["cache-control"] = "private, max-age=31536000" if static else "no-store"
            if self._server.address.secure:
                headers["strict-transport-security"] = "max-age=31536000"
        await send(message)


def _not_signed_in() -> Refusal:
    return Refusal(401, "You are not signed in.", "Send a token as Authorization: Bearer TOKEN.")


def _check_length(connection: HTTPConnection, most: int) -> None:
    if int(connection.headers.get("content-length", 0)) > most:
        raise _too_long(most)


def _too_long(most: int) -> Refusal:
    return Refusal(413, f"The request is longer than {most:,} bytes.", "Send it in parts.")


def _refusing(error: InputError, connection: HTTPConnection) -> Response:
    status = getattr(error, "status", 403 if isinstance(error, NotAllowed) else 400)
    path, query = connection.scope["path"], connection.scope["query_string"].decode("latin-1")
    headers = _WITH_STATUS.get(status)
    if status == 401 and path.startswith(_DASHBOARD_NEEDS):  # an open tab shows this in a dialog
        return JSONResponse({"error": "You are signed out. Reload the page."}, status, headers)
    if path.startswith("/api/") or "text/html" not in connection.headers.get("accept", ""):
        return JSONResponse({"error": str(error)}, status, headers)
    if status == 401:
        onward = quote(path) + f"?{query}" * bool(query)
        return RedirectResponse(f"/sign-in?{urlencode({'next': onward})}", 303)
    return page("refused.html", status, error=error)
