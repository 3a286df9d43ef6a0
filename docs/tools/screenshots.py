"""Retakes the screenshots of the README and the docs: `make screenshots`.

Each page with an image is followed in an empty folder, with an empty workspace; `steps.py` says
how. A page that is no tutorial is shown the demo. Needs Chromium on the PATH.
"""

import argparse
import io
import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import chdir, closing, suppress
from http.client import HTTPConnection
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright

from docs.tools.steps import ROOT, TUTORIALS, follow, run

_QUIET_MILLISECONDS = 1500  # for a rerun to begin, and for charts to be drawn after it
_TRIES = 20
_COLOURS = 128  # enough for flat pages, at about a third of the size


class Browser:
    """Acts on a real server through one tab of Chromium."""

    def __init__(self, tab: Page, port: int) -> None:
        self.tab, self.port = tab, port
        self.server: subprocess.Popen[bytes] | None = None

    def start(self, command: list[str], environment: dict[str, str]) -> None:
        self.close()
        socket.create_server(("127.0.0.1", self.port)).close()  # fails if the port is taken
        flags = [f"--server.port={self.port}", "--server.headless=true"]
        self.server = subprocess.Popen(command + flags, env=environment, stdout=subprocess.DEVNULL)
        while self.server.poll() is None:
            with closing(HTTPConnection("127.0.0.1", self.port)) as client, suppress(OSError):
                client.request("GET", "/_stcore/health")
                if client.getresponse().status == 200:
                    return
            time.sleep(0.1)
        raise RuntimeError("The dashboard did not start.")

    def act(self, verb: str, target: str, text: str) -> None:
        named = self.tab.get_by_text(target, exact=True)
        match verb:
            case "visit":
                self.tab.goto(f"http://127.0.0.1:{self.port}/{target.removeprefix('overview')}")
                self.tab.get_by_role("heading", level=1).first.wait_for()
            case "press":
                self.tab.get_by_role("button").filter(has=named).first.click()
            case "switch":
                self.tab.get_by_text(target).first.click()
            case "type":
                field = self.tab.get_by_role("textbox", name=target).first
                field.fill(text)
                field.blur()
            case _:
                raise ValueError(f"There is no action {verb!r}.")
        self._settle()

    def capture(self, image: Path) -> None:
        self.tab.mouse.move(0, 0)
        picture = Image.open(io.BytesIO(self._still_picture())).convert("RGB")
        picture.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(image, optimize=True)

    def close(self) -> None:
        if self.server:
            self.server.kill()
            self.server.wait()

    def _still_picture(self) -> bytes:
        """Widgets and charts load after the script has ended, so wait until nothing changes."""
        self.tab.wait_for_load_state("networkidle")
        before = b""
        for _ in range(_TRIES):
            self._settle()
            if (picture := self.tab.screenshot()) == before:
                return picture
            before = picture
        raise RuntimeError(f"{self.tab.url} never came to rest.")

    def _settle(self) -> None:
        self.tab.wait_for_timeout(_QUIET_MILLISECONDS)
        self.tab.wait_for_selector("[data-test-script-state=notRunning]")
        self.tab.get_by_test_id("stSkeleton").first.wait_for(state="hidden")
        expect(self.tab.get_by_test_id("stException")).to_have_count(0)


def retake(page: Path, tab: Page, port: int) -> None:
    """Follow one page, and replace its images."""
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        os.environ["XDG_DATA_HOME"] = str(Path(folder, ".data"))
        with closing(Browser(tab, port)) as browser:
            if page not in TUTORIALS:
                run("cmpa", browser)
            follow(page, browser)


def main() -> None:
    every = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
    illustrated = [page for page in every if "![" in page.read_text("utf-8")]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=illustrated)
    parser.add_argument("--port", type=int, default=8599)
    arguments = parser.parse_args()
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for page in arguments.pages:
            print(page.name, flush=True)
            with chromium.new_page(viewport={"width": 1280, "height": 800}) as tab:
                tab.set_default_timeout(60_000)
                retake(page.resolve(), tab, arguments.port)


if __name__ == "__main__":
    main()
