"""`cmpa` on a free loopback port, for the tests that drive a browser."""

import gc
import multiprocessing
import os
import socket
import sys
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120

# Imports take most of a start, so servers are forked from a process that has done them.
_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("pandas", "scipy.optimize", "scipy.sparse.csgraph", "plotly.graph_objects"),
        *("streamlit.web.cli", "cmpa_core.cli.dashboard", "cmpa_core.exports.release"),
    ]
)


class Server:
    """`cmpa` with these arguments. If `cold`, it starts from nothing, just as a user's does."""

    def __init__(self, arguments, cold=False):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        words = [*map(str, arguments), f"--port={self.port}"]
        self._for_a_team = words[0] == "serve"
        words += [] if self._for_a_team else ["--no-browser"]
        target = _run_cold if cold else _run_warm
        self.process = _FORKS.Process(target=target, args=(words, dict(os.environ)))
        # AppTest leaves app.py as `__main__`, which multiprocessing would run in the child.
        with patch.dict(sys.modules, __main__=ModuleType("__main__")):
            self.process.start()

    def wait(self):
        deadline = time.monotonic() + PATIENCE_SECONDS
        while self.process.is_alive() and time.monotonic() < deadline:
            # An open port is not enough: `cmpa` listens for a moment to see that it is free.
            client = HTTPConnection("127.0.0.1", self.port, timeout=PATIENCE_SECONDS)
            with closing(client), suppress(OSError):
                client.request("GET", "/health" if self._for_a_team else "/_stcore/health")
                if client.getresponse().status == 200:
                    return self
            time.sleep(0.05)
        raise AssertionError("the dashboard did not start")

    def stop(self):
        self.process.kill()
        self.process.join()


def _run_cold(words, environment):
    os.chdir(ROOT)
    os.execve(sys.executable, [sys.executable, "-m", "cmpa_core", *words], environment)


def _run_warm(words, environment):
    from cmpa_core.cli import main

    os.chdir(ROOT)
    gc.freeze()  # Streamlit collects garbage after every run of a page
    with patch.dict(os.environ, environment, clear=True), patch("os.execve", _become_streamlit):
        main(words)


def _become_streamlit(_program, command, environment):
    """Run the command that `cmpa` ends with in this process, which keeps what it has imported."""
    from streamlit.web.cli import main

    os.environ.update(environment)
    main(command[command.index("streamlit") + 1 :], prog_name="streamlit")
