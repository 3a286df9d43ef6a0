"""The game's routes: joining, the players' page, and the API that the page uses."""

import hashlib
import json
import re
from pathlib import Path
from secrets import compare_digest
from typing import Annotated, Any
from urllib.parse import quote

from limits import parse
from pydantic import BaseModel, Field, StrictBool
from starlette.responses import FileResponse, RedirectResponse, Response

from cmpa_core.core.errors import InputError
from cmpa_core.game.campaign import campaign_in
from cmpa_core.game.engine import LONGEST_COMMENT, Game, game_in
from cmpa_core.game.keeping import Writing
from cmpa_core.game.ledger import PLAYER
from cmpa_core.project import Journal, Workspace
from cmpa_core.project.database import DATABASE, NotAllowed
from cmpa_core.server.accounts import Account, folded, name_taken
from cmpa_core.server.api import json_body, operation, validated
from cmpa_core.server.routes import Call, Refusal, Route, page

# A room full of phones shares one address.
_JOINS_FROM_AN_ADDRESS, _JOINS_TO_A_PROJECT = parse("60 per minute"), parse("2000 per hour")
_SECONDS_FOR_A_REFIT = 3  # for a player who has no task until it is done
_LONGEST_NICKNAME = 30
_SCRIPT = Path(__file__).with_name("templates") / "play.js"
_MEDIA_POLICY = "; img-src data: https: http:; media-src data: https: http:"


class Task(BaseModel):
    """The task, as `next` gave it."""

    task: Annotated[str, Field(max_length=8000)]


class Answer(Task):
    """An annotation has a label, and a validation says whether it agrees."""

    label: Any = Field(None, description="As the task's control describes it.")
    agree: StrictBool | None = None


class Report(Task):
    """That the task's item is wrong, as a markable with the wrong bounds is."""

    comment: str = Field("", max_length=LONGEST_COMMENT)


def _game(call: Call) -> Game:
    return game_in(call.folder)


def _json(content: Any) -> Response:
    return Response(json.dumps(content), media_type="application/json")


def _next(call: Call) -> Response:
    task = _game(call).next(call.account.name, _SECONDS_FOR_A_REFIT)
    return _json(task) if task else Response(status_code=204)


def _answer(call: Call) -> Response:
    given = validated(Answer, json_body(call))
    return _json(_game(call).answer(call.account.name, given.task, given.label, given.agree))


def _skip(call: Call) -> Response:
    _game(call).skip(call.account.name, validated(Task, json_body(call)).task)
    return _json({"saved": True})


def _report(call: Call) -> Response:
    given = validated(Report, json_body(call))
    _game(call).skip(call.account.name, given.task, given.comment)
    return _json({"saved": True})


def _undo(call: Call) -> Response:
    _game(call).undo(call.account.name)
    return _json({"saved": True})


def _page(call: Call) -> Response:
    response = page("play.html", project=call.folder.name, longest=LONGEST_COMMENT)
    response.headers["content-security-policy"] += _MEDIA_POLICY
    return response


def _invited_to(call: Call) -> Path:
    """The folder of the project whose link this is. Any other link gets the same refusal."""
    name, secret = (call.request.path_params[each] for each in ("project", "secret"))
    try:
        folder = Workspace(call.server.team.folder).folder_of(name, "player")
        campaign = campaign_in(Journal(folder / DATABASE))
    except InputError:
        campaign = None
    if campaign is None or not compare_digest(
        campaign.secret.encode(), secret.encode(errors="replace")
    ):
        raise Refusal(404, "This link leads to no game.", "Ask for a new one.")
    return folder


def _join_form(call: Call, error: InputError | None = None) -> Response:
    folder, worker = _invited_to(call), call.request.query_params.get("PROLIFIC_PID", "")
    visitor = call.visitor
    if visitor and not (error or worker) and _has_a_role(call, visitor, folder):
        return RedirectResponse(_address(folder), 303)
    values: dict[str, Any] = {
        "project": folder.name,
        "worker": worker,
    }
    values |= {"account": visitor, "error": error}
    values |= {"nickname": call.form.get("nickname", ""), "longest": _LONGEST_NICKNAME}
    return page("play_join.html", 400 if error else 200, **values)


def _join(call: Call) -> Response:
    call.count_against(_JOINS_FROM_AN_ADDRESS, "join", call.client)
    folder = _invited_to(call)
    call.count_against(_JOINS_TO_A_PROJECT, "join", str(folder))
    game, nickname = game_in(folder), " ".join(call.form.get("nickname", "").split())
    game.catch_up()
    try:
        if "PROLIFIC_PID" in call.request.query_params:
            account = _worker(call, game)
        elif call.visitor and not nickname:
            return _as_themselves(call, game, call.visitor)
        elif not 0 < len(nickname) <= _LONGEST_NICKNAME:
            raise InputError(f"A nickname has 1 to {_LONGEST_NICKNAME} characters.")
        else:
            account = _new_player(call, game, nickname, {"nickname": nickname})
    except InputError as error:
        return _join_form(call, error)
    return call.signing_in(account, _address(folder))


def _as_themselves(call: Call, game: Game, account: Account) -> Response:
    """Let in someone who has signed in, perhaps for another game, under their own name."""
    if not _has_a_role(call, account, game.project.folder):
        if _is_known(game, account.name):
            raise NotAllowed("This name is another person's here, or was removed from the game.")
        _admit(game, account.name, {"nickname": _shown_name(game, account.name)})
    return RedirectResponse(_address(game.project.folder), 303)


def _worker(call: Call, game: Game) -> Account:
    """The account of a worker from Prolific, named by their id, which no other player sees.

    They come back to it by the same link. Its session's id is the secret, since a worker's id is
    known to everyone whom they have worked for.
    """
    asked, team = call.request.query_params, call.server.team
    worker, session = asked["PROLIFIC_PID"], asked.get("SESSION_ID", "")
    if not (worker.isascii() and worker.isalnum() and len(worker) <= _LONGEST_NICKNAME):
        raise InputError("The link has no worker's id in it.", "Open it from Prolific.")
    proof = hashlib.sha256(f"{worker} {session}".encode(errors="replace")).hexdigest()
    with game.lock:
        earlier = {it.profile.get("prolific"): name for name, it in game.ledger.players.items()}
    if proof in earlier:
        account = team.accounts.named(earlier[proof])
        roles = team.workspace_of(account).roles() if account else {}
        if account is None or {*roles.values()} != {"player"}:
            raise NotAllowed("This link no longer lets you in.")
        if session or account == call.visitor:
            return account
    if _is_known(game, worker):
        raise InputError("This worker has joined already.", "Open the link that you used then.")
    name = worker
    if team.accounts.named(worker):  # in another project's game
        name = f"{worker} {game.project.name}"[:60].strip()
    return _new_player(call, game, name, {"nickname": _numbered(game), "prolific": proof})


def _new_player(call: Call, game: Game, name: str, profile: dict[str, str]) -> Account:
    team = call.server.team
    if game.ledger.campaign.state == "ended":
        raise InputError("This game has ended.")
    # A role under this name, in a project from another server, must not fall to a stranger.
    if _is_known(game, name) or team.accounts.named(name) or team.has_a_role(name):
        raise InputError(name_taken().cause, "Choose another.")
    account = team.accounts.add(name, None)
    _admit(game, name, profile)
    return account


def _admit(game: Game, name: str, profile: dict[str, str]) -> None:
    game.store(Writing(name, PLAYER, [], profile))
    game.project.store.database.set_role(name, "player")


def _is_known(game: Game, name: str) -> bool:
    """Whether the project has someone of this name, among its people or in its files."""
    names = [each.name for each in game.project.people()]
    names += game.ledger.corpus.judgments["annotator"].cat.categories.tolist()
    return folded(name) in map(folded, names)


def _shown_name(game: Game, name: str) -> str:
    """A name, unless it looks like one of Prolific's ids, which are 24 hexadecimal digits."""
    return _numbered(game) if re.match("[0-9a-f]{24}", name) else name


def _numbered(game: Game) -> str:
    return f"Player {len(game.project.people())}"


def _has_a_role(call: Call, account: Account, folder: Path) -> bool:
    return folder.name in call.server.team.workspace_of(account).roles()


def _address(folder: Path) -> str:
    return f"/play/{quote(folder.name)}"


def _typed(**types: str) -> dict[str, Any]:
    return {name: {"type": each} for name, each in types.items()}


_API = "/api/projects/{project}"
_SAVED = _typed(saved="boolean")
_NEXT = operation(
    "The caller's next task. It stays the same while it is held for them.",
    _typed(task="string", item="string", document="string", question="string", label="string")
    | _typed(text="string", control="object", training="boolean")
    | {"mode": {"enum": ["annotation", "validation"]}},
)
_NEXT["responses"]["204"] = {"description": "There is no task now."}
_ANSWERED = _SAVED | _typed(feedback="object", agreed="integer", others="integer")
_STANDING = _typed(points="integer", level="integer", leaderboard="array", completion_code="string")
ROUTES = (
    Route("GET", "/play/{project}/join/{secret}", "open", _join_form),
    Route("POST", "/play/{project}/join/{secret}", "open", _join),
    Route("GET", "/play/{project}", "player", _page),
    Route(
        "GET",
        "/play.js",
        "signed in",
        lambda _: FileResponse(_SCRIPT, media_type="text/javascript"),
    ),
    Route("GET", f"{_API}/next", "player", _next, openapi=_NEXT),
    Route(
        "POST",
        f"{_API}/answers",
        "player",
        _answer,
        2**16,
        operation("Answer a task. The same answer counts once.", _ANSWERED, body=Answer),
    ),
    Route(
        "POST",
        f"{_API}/skip",
        "player",
        _skip,
        openapi=operation("Pass over a task for good.", _SAVED, body=Task),
    ),
    Route(
        "POST",
        f"{_API}/reports",
        "player",
        _report,
        openapi=operation("Report a task's item as wrong, and skip it.", _SAVED, body=Report),
    ),
    Route(
        "POST",
        f"{_API}/undo",
        "player",
        _undo,
        openapi=operation("Take back the caller's last answer.", _SAVED),
    ),
    Route(
        "GET",
        f"{_API}/me",
        "player",
        lambda call: _json(_game(call).standing_of(call.account.name)),
        openapi=operation("The caller's points, the leaderboard and tips.", _STANDING),
    ),
)
