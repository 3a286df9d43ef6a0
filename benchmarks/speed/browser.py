"""What a user waits for in Chromium: `python -m benchmarks.speed.browser REPEATS [INPUT]`.

It prints the median seconds of each action as JSON. An action lasts from the click or key until the
script has run and the browser has drawn two more frames. Each page is visited once beforehand.
"""

import json
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from http.client import HTTPConnection
from statistics import median
from time import sleep

from playwright.sync_api import Page, sync_playwright

_PATIENCE_MS = 600_000
_STOPWATCH = """() => {
  const app = document.querySelector("[data-testid=stApp]");
  let start;
  for (const kind of ["click", "keydown"])
    addEventListener(kind, () => { start ??= performance.now(); }, {capture: true, once: true});
  window.waited = new Promise(done => {
    const watch = new MutationObserver(() => {
      if (app.dataset.testScriptState !== "notRunning") return;
      watch.disconnect();
      requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now() - start)));
    });
    watch.observe(app, {attributeFilter: ["data-test-script-state"]});
  });
}"""


@contextmanager
def _serving(inputs: list[str]) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = probe.getsockname()
    with tempfile.TemporaryDirectory() as workspace:
        flags = [f"--port={address[1]}", "--no-browser", f"--workspace={workspace}"]
        command = [sys.executable, "-m", "cmpa_core", *inputs, *flags]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
            try:
                while server.poll() is None and not _answers(address):
                    sleep(0.2)
                yield f"http://127.0.0.1:{address[1]}"
            finally:
                server.terminate()


def _answers(address: tuple[str, int]) -> bool:
    with closing(HTTPConnection(*address)) as client, suppress(OSError):
        client.request("GET", "/_stcore/health")
        return client.getresponse().status == 200
    return False


def _wait(page: Page, action: Callable[[], None]) -> float:
    page.wait_for_timeout(400)  # for the last action's charts to finish
    page.evaluate(_STOPWATCH)
    action()
    seconds = float(page.evaluate("window.waited")) / 1000
    if errors := page.get_by_test_id("stException").all_inner_texts():
        raise SystemExit(errors[0])
    return seconds


def _actions(page: Page, repeats: int) -> dict[str, float]:
    links = page.get_by_test_id("stSidebarNavLink").all()
    links = [*links[1:], links[0]]
    rounds = [[_wait(page, link.click) for link in links] for _ in range(1 + repeats)]
    names = [link.inner_text().split()[-1] for link in links]
    times = {
        f"switch to {name}": median(visits)
        for name, (_, *visits) in zip(names, zip(*rounds, strict=True), strict=True)
    }
    _wait(page, links[names.index("Ambiguity")].click)
    move = partial(page.get_by_role("slider").press, "ArrowLeft")
    times["move the threshold"] = median(_wait(page, move) for _ in range(min(repeats + 2, 9)))
    accept = page.get_by_role("button", name="Accept").click
    times["decide, and see the next item"] = median(_wait(page, accept) for _ in range(repeats + 2))
    return times


def main(repeats: str, *inputs: str) -> None:
    with _serving(list(inputs)) as url, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.set_default_timeout(_PATIENCE_MS)
        page.goto(url)
        page.get_by_role("heading", name="Overview").wait_for()
        page.wait_for_selector("[data-test-script-state=notRunning]")
        print(json.dumps(_actions(page, int(repeats))))


if __name__ == "__main__":
    main(*sys.argv[1:])
