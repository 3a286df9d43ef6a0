"""Ten curators at once on a corpus of the paper's size, and a server killed while they decide.

Run `python -m benchmarks.team [SCRATCH]` on Linux. Each curator is a websocket that presses Accept,
so the times leave out a browser's drawing. A scratch folder keeps the project for the next run.
"""

import random
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from time import monotonic, sleep

import httpx
import numpy as np
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from benchmarks.speed.corpora import paper_size
from cmpa_core import Workspace
from cmpa_core.server.team import Team

_CURATORS, _PATIENCE, _PHASE_SECONDS = 10, 300, 20
_THINKING_SECONDS = 5


class Curator:
    """A tab on the Ambiguity page."""

    def __init__(self, port: int, team: Team, name: str) -> None:
        self.name, self.acknowledged = name, 0
        self._query = self._accept = ""
        connection = connect(
            f"ws://127.0.0.1:{port}/_stcore/stream",
            additional_headers=_signed_in(team, name, "curator"),
            proxy=None,
            max_size=None,
            ping_interval=None,
        )
        self._tab = connection.__enter__()  # it ends with the server
        self._run_page()

    def review(self, seconds: float, thinking: float) -> list[float]:
        """Decide until the time is up or the server has gone. Returns how long each took."""
        end, times = monotonic() + seconds, []
        with suppress(ConnectionClosed):
            while (pause := random.uniform(0, 2 * thinking)) + monotonic() < end:
                sleep(pause)
                start = monotonic()
                self._run_page()
                times.append(monotonic() - start)
                self.acknowledged += 1
        return times

    def _run_page(self) -> None:
        asking = BackMsg()
        asking.rerun_script.page_name, asking.rerun_script.query_string = "ambiguity", self._query
        if self._accept:
            asking.rerun_script.widget_states.widgets.add(id=self._accept, trigger_value=True)
        self._tab.send(asking.SerializeToString())
        self._accept = ""
        while True:
            message = ForwardMsg.FromString(self._tab.recv(_PATIENCE, decode=False))
            if message.HasField("page_info_changed"):
                self._query = message.page_info_changed.query_string
            if (button := message.delta.new_element.button).label == "Accept":
                self._accept = button.id
            if message.HasField("script_finished") and not message.script_finished:
                assert self._accept, "the page offers no decision"
                return


def _signed_in(team: Team, name: str, role: str) -> dict[str, str]:
    team.admit(name, "paper", "admin" if role == "admin" else "curator")
    return {"authorization": f"Bearer {team.accounts.issue('token', None, name=name)}"}


def _post(port: int, team: Team, judgment: dict[str, str]) -> list[str]:
    """Post a new annotator's answer again and again. Returns those that the server acknowledged."""
    address, posted = f"http://127.0.0.1:{port}/api/projects/paper/judgments", []
    headers = _signed_in(team, "game", "admin")
    with httpx.Client(headers=headers, timeout=_PATIENCE, trust_env=False) as client:
        with suppress(httpx.TransportError):
            for name in map("posted {}".format, count()):
                client.post(address, json=[judgment | {"annotator": name}]).raise_for_status()
                posted.append(name)
                sleep(_THINKING_SECONDS)
        return posted


def _fitted_project(scratch: Path) -> Path:
    """A fresh copy of a workspace with the project, which is made on the first run."""
    kept, copy = scratch / "kept", scratch / "served"
    if not (kept / "paper").exists():
        columns = ["document", "markable", "annotator", "mode", "label", "agree", "time"]
        paper_size(0).corpus.judgments[columns].to_parquet(scratch / "paper.parquet")
        Workspace(kept).create("paper", scratch / "paper.parquet")
    Workspace(kept).open("paper").fit()
    shutil.rmtree(copy, ignore_errors=True)
    return Path(shutil.copytree(kept, copy))


def _wait_for(port: int, server: subprocess.Popen[bytes]) -> None:
    while server.poll() is None:
        with suppress(httpx.TransportError):
            httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False)
            return
        sleep(0.2)
    raise SystemExit("The server did not start.")


def _used(pid: int) -> tuple[float, float]:
    """A process's processor seconds, and its peak memory in GB."""
    ticks = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    peak = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]
    return sum(map(int, ticks)) / 100, int(peak) / 1e6


def _phase(title: str, curators: list[Curator], thinking: float, pid: int) -> None:
    before = _used(pid)[0]
    with ThreadPoolExecutor(len(curators)) as pool:
        runs = pool.map(lambda each: each.review(_PHASE_SECONDS, thinking), curators)
        times = [time for run in runs for time in run]
    (after, peak), (median, slow) = _used(pid), np.percentile(times, [50, 95])
    print(
        f"{title}: {len(times)} decisions, median {median:.2f} s, 95% within {slow:.2f} s; "
        f"{(after - before) / len(times):.2f} s of processor each, peak {peak:.2f} GB",
        flush=True,
    )


def main(scratch: Path) -> None:
    team = Team(_fitted_project(scratch))
    project = Workspace(team.folder).open("paper")
    first = project.corpus().judgments.iloc[0]
    judgment = {key: str(first[key]) for key in ("document", "markable", "label")}
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = ["-m", "cmpa_core", "serve", f"--port={port}", f"--workspace={team.folder}"]
    server = subprocess.Popen([sys.executable, *command], stdout=subprocess.DEVNULL)
    with ThreadPoolExecutor(_CURATORS + 1) as pool:
        try:
            _wait_for(port, server)
            curators = [Curator(port, team, "curator 0")]
            _phase("One curator", curators, 1, server.pid)
            curators += [Curator(port, team, f"curator {n}") for n in range(1, _CURATORS)]
            _phase("Ten curators", curators, _THINKING_SECONDS, server.pid)
            posting = pool.submit(_post, port, team, judgment)
            _phase("Ten, while a game posts", curators, _THINKING_SECONDS, server.pid)
            for each in curators:
                pool.submit(each.review, _PATIENCE, 0)
            sleep(random.uniform(4, 6))
        finally:
            server.kill()
            server.wait()
    project = Workspace(team.folder).open("paper")
    stored = Counter(each.record.reviewer for each in project.journal.history())
    lost = sum(max(each.acknowledged - stored[each.name], 0) for each in curators)
    print(f"Killed: {sum(each.acknowledged for each in curators)} decisions, {lost} lost")
    gone = {*posting.result()} - {*project.corpus().judgments["annotator"].cat.categories}
    print(f"{len(posting.result())} posts, {len(gone)} lost")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1] if sys.argv[1:] else temporary))
