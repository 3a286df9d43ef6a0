from playwright.sync_api import expect

# Python imports this at start-up, in the server too. It notes each fit, and makes it slow enough
# for the sessions to arrive while it runs.
COUNTING = """
import time
from cmpa_core.api import fitting

part = fitting.part

def counted(kind, name):
    if name == "fit":
        with open({log!r}, "a") as log:
            log.write("fit\\n")
        time.sleep(2)
    return part(kind, name)

fitting.part = counted
"""


def test_five_sessions_at_once_share_one_fit(
    serve, new_browser_page, settle, shared_data, tmp_path, monkeypatch, pytestconfig
):
    log = tmp_path / "fits"
    (tmp_path / "sitecustomize.py").write_text(COUNTING.format(log=str(log)))
    monkeypatch.setenv("PYTHONPATH", str(pytestconfig.rootpath))
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    url = serve(shared_data / "phrase-detectives", cold=True).url
    names = ["Spammers", "Ambiguity", "Communities", "Annotators", "Export"]
    pages = [new_browser_page() for _ in names]
    for page, name in zip(pages, names, strict=True):
        page.goto(f"{url}/{name.lower()}", wait_until="commit")
    for page, name in zip(pages, names, strict=True):
        settle(page, name)
        expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)
    assert log.read_text() == "fit\n"
