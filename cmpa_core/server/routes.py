"""What a route of the server is: who may call it, and what it is handed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal
from urllib.parse import parse_qsl

import jinja2
from limits import RateLimitItem
from limits.storage import MemoryStorage
from limits.strategies import MovingWindowRateLimiter
from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from cmpa_core.core.errors import InputError
from cmpa_core.project import Project
from cmpa_core.project.database import Role
from cmpa_core.server.accounts import DAY, SESSION_DAYS, Account
from cmpa_core.server.address import Address
from cmpa_core.server.refits import refits
from cmpa_core.server.team import Team

Access = Literal["open", "signed in"] | Role
"""A role is the least one in the project that the path names as `{project}`."""

_PAGE_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; form-action 'self'; base-uri 'none'; "
    "frame-ancestors 'none'"
)


class Refusal(InputError):
    """An error with its HTTP status. Any other `InputError` is a 400, and `NotAllowed` a 403."""

    def __init__(self, status: int, cause: str, remedy: str = "") -> None:
        super().__init__(cause, remedy)
        self.status = status


@dataclass(frozen=True)
class Server:
    """What all requests share."""

    team: Team
    address: Address
    limiter: MovingWindowRateLimiter = field(
        default_factory=lambda: MovingWindowRateLimiter(MemoryStorage())
    )

    @property
    def cookie(self) -> str:
        """The session's cookie. Browsers share cookies between the ports of a host."""
        return f"{'__Host-' * self.address.secure}cmpa_session_{self.address.port}"


@dataclass(frozen=True)
class Call:
    """A request that has passed the gate, with its whole body."""

    server: Server
    request: Request
    body: bytes
    visitor: Account | None
    _folder: Path | None = None

    @property
    def account(self) -> Account:
        """Who is calling a route that is not open."""
        assert self.visitor
        return self.visitor

    @property
    def folder(self) -> Path:
        """The folder of the project, for a route that needs a role."""
        assert self._folder
        return self._folder

    @cached_property
    def project(self) -> Project:
        """That project, which writes in the caller's name. Players' routes never open it."""
        workspace = self.server.team.workspace_of(self.account)
        return refits().open(workspace, self.folder.name, "player")

    @property
    def form(self) -> dict[str, str]:
        return dict(parse_qsl(self.body.decode(errors="replace")))

    @property
    def client(self) -> str:
        """The caller's IP address."""
        return self.request.client.host if self.request.client else ""

    def count_against(self, rate: RateLimitItem, *keys: str) -> None:
        """Count this call under some keys, and refuse it if they are over the rate."""
        if not self.server.limiter.hit(rate, *keys):
            raise Refusal(429, "There have been too many attempts.", "Try again in a few minutes.")

    def signing_in(self, account: Account, onward: str) -> Response:
        """A redirect that starts a session."""
        secret = self.server.team.accounts.issue("session", SESSION_DAYS, name=account.name)
        response, secure = RedirectResponse(onward, 303), self.server.address.secure
        response.set_cookie(
            self.server.cookie, secret, SESSION_DAYS * DAY, secure=secure, httponly=True
        )
        return response


@dataclass(frozen=True)
class Route:
    """A path and a method. The handler runs in a thread, so it may block.

    Attributes:
        most_bytes: A longer body is refused.
        openapi: Its operation in the API's description, if it is part of the API.
    """

    method: Literal["GET", "POST"]
    path: str
    access: Access
    handler: Callable[[Call], Response]
    most_bytes: int = 16_384
    openapi: dict[str, Any] | None = None


Routes = Sequence[Route]


def page(template: str, status: int = 200, **values: Any) -> HTMLResponse:
    """A plain page from `templates/`, in which every value stays text."""
    html = _templates().get_template(template).render(values)
    return HTMLResponse(html, status, {"content-security-policy": _PAGE_POLICY})


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    return jinja2.Environment(loader=loader, autoescape=True)
