"""Behind a proxy, only what came through it is served."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
from starlette.responses import PlainTextResponse

from cmpa_core.server.address import Address
from cmpa_core.server.app import ROUTES
from cmpa_core.server.gate import Gate
from cmpa_core.server.routes import Server
from cmpa_core.server.team import Team
from tests.server.conftest import PASSWORD


def run(request):
    """In a thread, since the browser of other tests keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, request).result()


def test_plain_http_is_refused_and_the_cookie_is_secure(tmp_path):
    team, address = Team(tmp_path), Address(public="https://labels.test", proxy="127.0.0.1")
    team.accounts.keep_url(address.url)
    gate = Gate(Server(team, address), ROUTES, PlainTextResponse("dashboard"))
    client = httpx.AsyncClient(transport=httpx.ASGITransport(gate), follow_redirects=True)
    assert run(client.get("http://labels.test/sign-in")).status_code == 400
    form = {"name": "ada", "password": PASSWORD}
    answer = run(client.post(team.first_link(), data=form))
    assert answer.text == "dashboard"
    cookie = answer.history[0].headers["set-cookie"].lower()
    assert all(word in cookie for word in ("__host-", "secure", "httponly", "samesite=lax"))
