"""How long players wait for a task on loopback, and whether a kill loses an answer.

Simulated players each answer every two seconds, on a real `cmpa serve` that refits meanwhile. At
the end the server is killed in mid-play, and every answer that it acknowledged must be stored.
"""

import json
import random
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from typing import Any

import numpy as np
import typer

from cmpa_core import Workspace
from cmpa_core.game.starting import Asking, start_campaign
from cmpa_core.server.team import Team

MOST_MILLISECONDS = 100
_CLASSES, _ACCURACY, _PACE = ("a", "b", "c"), 0.85, 2
_API, _PATIENCE = "/api/projects/load", 120


@dataclass
class Tally:
    waits: list[float] = field(default_factory=list)
    saved: list[tuple[str, str]] = field(default_factory=list)
    points: set[int] = field(default_factory=set)
    early_failures: int = 0


def request(connection: HTTPConnection, token: str, path: str, body: Any = None) -> Any:
    headers, content = {"authorization": f"Bearer {token}"}, body and json.dumps(body).encode()
    connection.request("POST" if body else "GET", f"{_API}/{path}", content, headers)
    response = connection.getresponse()
    answer = response.read()
    if response.status >= 300:
        raise HTTPException(answer)
    return json.loads(answer) if answer else None


def play(port: int, name: str, token: str, end: float, tally: Tally) -> None:
    """Play until the server is gone."""
    chance = random.Random(name)
    due = monotonic() + chance.random() * _PACE
    with closing(HTTPConnection("127.0.0.1", port, _PATIENCE)) as connection:
        try:
            while monotonic() < end + _PACE:
                sleep(max(due - monotonic(), 0))
                due, began = due + _PACE, monotonic()
                task = request(connection, token, "next")
                tally.waits.append(monotonic() - began)
                truth = _CLASSES[int(task["item"]) % len(_CLASSES)]
                label = truth if chance.random() < _ACCURACY else chance.choice(_CLASSES)
                validating = task["mode"] == "validation"
                answer = {"agree": label == task["label"]} if validating else {"label": label}
                request(connection, token, "answers", {"task": task["task"], **answer})
                tally.saved.append((name, task["item"]))
        except (OSError, HTTPException):
            tally.early_failures += monotonic() < end


def _await_game(port: int, token: str) -> None:
    deadline = monotonic() + _PATIENCE
    while monotonic() < deadline:
        with closing(HTTPConnection("127.0.0.1", port, _PATIENCE)) as it, suppress(OSError):
            request(it, token, "me")
            return
        sleep(0.2)
    raise SystemExit("The server did not start.")


def _watch_refits(port: int, token: str, end: float, tally: Tally) -> None:
    """The leaderboard changes with each refit."""
    with closing(HTTPConnection("127.0.0.1", port, _PATIENCE)) as connection:
        while monotonic() < end:
            leaders = request(connection, token, "me")["leaderboard"]
            tally.points.add(sum(each["points"] for each in leaders))
            sleep(min(0.5, max(end - monotonic(), 0)))


def main(players: int = 200, items: int = 100_000, seconds: int = 60) -> None:
    """Exits with 1 if the 95th percentile is over 100 ms, a request fails, or an answer is lost."""
    with TemporaryDirectory() as folder:
        table, workspace = Path(folder, "items.csv"), Workspace(Path(folder, "projects"))
        table.write_text("item,text\n" + "".join(f"{n},Item {n}\n" for n in range(items)))
        project = start_campaign(workspace, "load", [table], Asking(",".join(_CLASSES)))
        team, tally = Team(workspace.folder), Tally()
        names = [team.admit(f"simulated {n}", "load", "player").name for n in range(players)]
        tokens = [team.accounts.issue("token", None, name=name) for name in names]
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        words = ["serve", f"--port={port}", f"--workspace={workspace.folder}"]
        server = subprocess.Popen(
            [sys.executable, "-m", "cmpa_core", *words], stdout=subprocess.PIPE
        )
        with server, ThreadPoolExecutor(players) as pool:
            try:
                _await_game(port, tokens[0])
                end = monotonic() + seconds
                pairs = zip(names, tokens, strict=True)
                playing = [pool.submit(play, port, *pair, end, tally) for pair in pairs]
                _watch_refits(port, tokens[0], end, tally)
            finally:
                server.kill()
        for each in playing:
            each.result()
        stored = project.corpus().judgments[["annotator", "markable"]]
    lost = len({*tally.saved} - {*stored.itertuples(index=False, name=None)})
    median, slow = np.percentile(tally.waits, [50, 95]) * 1000
    print(f"Next task: {median:.0f} ms at the median, and {slow:.0f} ms at the 95th percentile")
    print(f"Answers a second: {len(tally.saved) / seconds:.0f}, of {players / _PACE:.0f} intended")
    print(
        f"Refits seen: {len(tally.points - {0})}. Players who met an error: {tally.early_failures}"
    )
    print(f"Acknowledged before the kill: {len(tally.saved):,}. Lost: {lost}")
    raise typer.Exit(int(slow > MOST_MILLISECONDS or lost or tally.early_failures))


if __name__ == "__main__":
    typer.run(main)
