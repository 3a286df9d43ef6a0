"""The plain pages: signing in, following a link, and an admin's people and history."""

import re
from datetime import UTC, datetime
from typing import Any, cast

from limits import parse
from starlette.responses import PlainTextResponse, RedirectResponse, Response

from cmpa_core.core.errors import InputError
from cmpa_core.project.database import ROLES, NotAllowed, Role
from cmpa_core.project.history import history
from cmpa_core.server.accounts import SHORTEST_PASSWORD, folded
from cmpa_core.server.routes import Call, Refusal, Route, page

_TRIES_FOR_A_NAME, _TRIES_FROM_AN_ADDRESS = parse("8 per 5 minutes"), parse("60 per 5 minutes")
_HISTORY_ROWS = 100


def _sign_in_form(call: Call) -> Response:
    return page("sign_in.html", onward=call.request.query_params.get("next", "/"))


def _sign_in(call: Call) -> Response:
    name, password = call.form.get("name", ""), call.form.get("password", "")
    onward = call.form.get("next", "/")
    # Counted before the check, so that many tries at once gain nothing.
    call.count_against(_TRIES_FROM_AN_ADDRESS, "address", call.client)
    call.count_against(_TRIES_FOR_A_NAME, "name", folded(name))
    if (account := call.server.team.accounts.with_password(name, password)) is None:
        error = "The name or the password is wrong."
        return page("sign_in.html", 401, onward=onward, name=name, error=error)
    call.server.limiter.clear(_TRIES_FOR_A_NAME, "name", folded(name))
    own = re.fullmatch(r"/(?![/\\])[!-\[\]-~]*", onward)  # or a link could lead on to any site
    return call.signing_in(account, onward if own else "/")


def _sign_out(call: Call) -> Response:
    call.server.team.accounts.revoke(call.request.cookies.get(call.server.cookie, ""))
    response = RedirectResponse("/sign-in", 303)
    response.delete_cookie(call.server.cookie, secure=call.server.address.secure)
    return response


def _join_form(call: Call, error: InputError | None = None) -> Response:
    try:
        link, project = call.server.team.look_up(call.request.path_params["secret"])
    except InputError as dead:
        raise Refusal(404, dead.cause, dead.remedy) from None
    values: dict[str, Any] = {
        "link": link,
        "project": project,
        "error": error,
        "name": call.form.get("name", ""),
    }
    values |= {
        "account": call.visitor,
        "shortest": SHORTEST_PASSWORD,
        "here": call.request.url.path,
    }
    return page("join.html", 400 if error else 200, **values)


def _join(call: Call) -> Response:
    name, password = " ".join(call.form.get("name", "").split()), call.form.get("password", "")
    secret, present = call.request.path_params["secret"], None if name else call.visitor
    try:
        account = call.server.team.follow(secret, name, password, present)
    except InputError as error:
        return _join_form(call, error)
    return call.signing_in(account, "/")


def _people(call: Call, status: int = 200, **more: Any) -> Response:
    team, account = call.server.team, call.account
    accounts = {each.name: each for each in team.accounts.everyone()}
    projects = {
        name: {who: role for who, role in team.members(account, name).items() if who in accounts}
        for name in team.workspace_of(account).roles("admin")
    }
    if not (projects or account.manages):
        raise NotAllowed("Only an admin manages people.")
    links = [
        (link.id, purpose, f"{datetime.fromtimestamp(link.expires, UTC):%Y-%m-%d %H:%M} UTC")
        for link, purpose in team.links(account)
    ]
    values = {"projects": projects, "accounts": accounts, "links": links, "roles": ROLES}
    return page("people.html", status, account=account, **values, **more)


def _manage(call: Call) -> Response:
    team, by, form = call.server.team, call.account, call.form
    name, project, role = form.get("name", ""), form.get("project"), cast(Role, form.get("role"))
    try:
        match form.get("do"):
            case "invite":
                gives = f"{role} of {project}" if project else "admin of every project"
                purpose = f"Send this link to one person, who becomes {gives}."
                return _people(call, made=team.invite(by, project, role), purpose=purpose)
            case "reset":
                purpose = f"Send this link only to {name}, who sets a new password with it."
                return _people(call, made=team.reset_link(by, name), purpose=purpose)
            case "role" if project and role:
                team.set_role(by, name, project, role)
            case "remove":
                team.remove(by, name, project)
            case "withdraw" if re.fullmatch("[0-9]{1,15}", form.get("link", "")):
                team.withdraw(by, int(form["link"]))
            case _:
                raise InputError("The form is incomplete.")
    except InputError as error:
        return _people(call, 403 if isinstance(error, NotAllowed) else 400, error=error)
    return RedirectResponse("/people", 303)


def _history(call: Call) -> Response:
    skip = call.request.query_params.get("offset", "")
    offset = int(skip) if re.fullmatch("[0-9]{1,9}", skip) else 0
    events, total = history(call.project.store.database, offset, _HISTORY_ROWS)
    older = offset + _HISTORY_ROWS if offset + _HISTORY_ROWS < total else None
    return page(
        "history.html", account=call.account, project=call.project.name, events=events, older=older
    )


ROUTES = (
    Route("GET", "/health", "open", lambda _: PlainTextResponse("ok")),
    Route("GET", "/sign-in", "open", _sign_in_form),
    Route("POST", "/sign-in", "open", _sign_in),
    Route("GET", "/join/{secret}", "open", _join_form),
    Route("POST", "/join/{secret}", "open", _join),
    Route(
        "GET", "/sign-out", "signed in", lambda call: page("sign_out.html", account=call.account)
    ),
    Route("POST", "/sign-out", "signed in", _sign_out),
    Route("GET", "/people", "signed in", _people),
    Route("POST", "/people", "signed in", _manage),
    Route("GET", "/history/{project}", "admin", _history),
)
