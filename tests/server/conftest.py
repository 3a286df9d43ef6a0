"""One real server on loopback, with two projects and people in each role."""

import random
import ssl
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx
import pytest

from cmpa_core import Workspace
from cmpa_core.server.team import OWNER, Team
from tests.dashboard.conftest import new_browser_page, settle  # noqa: F401
from tests.dashboard.servers import PATIENCE_SECONDS, Server

PASSWORD = "a long enough password"
_numbers = count(1)
_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)  # or each client would load all certificates


def crowd() -> str:
    chance, classes = random.Random(1), ["cat", "dog", "owl"]
    rows = [
        f"i{item},a{who},{classes[item % 3 if chance.random() < 0.6 else chance.randrange(3)]},"
        f"picture number {item}"
        for item in range(60)
        for who in chance.sample(range(12), 4)
    ]
    return "\n".join(["item,annotator,label,text", *rows])


@dataclass
class Site:
    server: Server
    team: Team
    source: Path

    @property
    def url(self):
        return self.server.url

    def project(self):
        """The name of a new project."""
        return Workspace(self.team.folder).create(f"pets{next(_numbers)}", self.source).name

    def person(self, role, project="pets"):
        """A new person's name and token."""
        name = self.team.admit(f"{role}{next(_numbers)}", project, role).name
        return name, self.team.accounts.issue("token", None, name=name)

    def client(self, token=None):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        options = {"timeout": PATIENCE_SECONDS, "trust_env": False}
        return httpx.Client(base_url=self.url, headers=headers, verify=_TLS, **options)

    def acting(self, role, project="pets"):
        return self.client(self.person(role, project)[1])

    def joined(self, role, project="pets"):
        """A new person's name, and a client that they have signed in to by an invitation."""
        name, client = f"{role}{next(_numbers)}", self.client()
        link = self.team.invite(OWNER, project, role)
        assert client.post(link, data={"name": name, "password": PASSWORD}).status_code == 303
        return name, client


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    source = folder / "pets.csv"
    source.write_text(crowd())
    for name in ("pets", "secret-plans"):
        Workspace(folder / "projects").create(name, source)
    server = Server(["serve", "--workspace", folder / "projects"])
    try:
        yield Site(server.wait(), Team(folder / "projects"), source)
    finally:
        server.stop()
