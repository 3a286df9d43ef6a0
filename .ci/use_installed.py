"""Use an installed `cmpa`, given as the argument, from an empty folder."""

import csv
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

CONFIG = Path(__file__).resolve().parents[1] / ".streamlit" / "config.toml"
PATIENCE_SECONDS = 120


def check_fit(cmpa, folder):
    rows = [f"{item},{who},{item}" for item in ("cat", "dog") for who in "abc"]
    (folder / "judgments.csv").write_text("\n".join(["task,worker,label", *rows]))
    subprocess.run([cmpa, "fit", "judgments.csv", "--out", "results"], cwd=folder, check=True)
    with (folder / "results" / "labels.csv").open() as file:
        labels = {row["markable"]: row["label"] for row in csv.DictReader(file)}
    assert labels == {"cat": "cat", "dog": "dog"}, labels


def check_dashboard(cmpa, folder):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with subprocess.Popen([cmpa, "--port", str(port), "--no-browser"], cwd=folder) as server:
        try:
            wait_for(server, port)
            received = view_demo(f"http://127.0.0.1:{port}")
        finally:
            server.terminate()
    colours = re.findall(r'^primaryColor = "(.+?)"', CONFIG.read_text(), re.MULTILINE)
    assert colours, "config.toml has no theme"
    assert all(colour.encode() in received for colour in colours), "the theme was not sent"


def wait_for(server, port):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        # An open port is not enough: `cmpa` listens for a moment to see that it is free.
        with closing(HTTPConnection("127.0.0.1", port, timeout=10)) as client, suppress(OSError):
            client.request("GET", "/_stcore/health")
            if client.getresponse().status == 200:
                return
        time.sleep(0.2)
    raise AssertionError("the dashboard did not start")


def view_demo(address):
    """See that the demo is fitted and drawn, and return all that the server sent."""
    frames = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.on("websocket", lambda link: link.on("framereceived", lambda f: frames.append(f)))
        page.goto(address)
        errors = page.get_by_test_id("stException")
        charts = page.get_by_test_id("stPlotlyChart")
        expect(charts.or_(errors).first).to_be_visible(timeout=PATIENCE_SECONDS * 1000)
        assert not errors.count(), errors.first.inner_text()
        expect(page.locator("body")).to_contain_text("simulated", ignore_case=True)
    return b"".join(frames)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as elsewhere:
        check_fit(sys.argv[1], Path(elsewhere))
        check_dashboard(sys.argv[1], Path(elsewhere))
