"""The API for a game that already exists."""

from contextlib import suppress
from itertools import count
from threading import Event, Timer
from time import sleep

import httpx
import pytest

from cmpa_core import Project, Ruling, Verdict, Workspace
from cmpa_core.project.answers import Answer
from cmpa_core.server.refits import Refits
from tests.dashboard.servers import Server


def current(client, path):
    for _ in range(1200):
        if (answer := client.get(path).json()).get("current"):
            return answer
        sleep(0.1)
    raise AssertionError(answer)


def test_posting_twice_adds_once_and_the_spammer_is_flagged(site):
    project = site.project()
    name, token = site.person("admin", project)
    client, path = site.client(token), f"/api/projects/{project}"
    classes = ["cat", "dog", "owl"]
    batch = [
        {"item": f"i{item}", "annotator": who, "label": classes[item % 3 * (who != "lazy")]}
        for item in range(60)
        for who in ("lazy", "keen", "sharp")
    ]
    added = [client.post(f"{path}/judgments", json=it).json() for it in (batch, batch, batch[:9])]
    assert [each["added"] for each in added] == [180, 0, 0]
    flagged = current(client, f"{path}/annotators?flag=spammer")["annotators"]
    assert "lazy" in [each["annotator"] for each in flagged]
    last = client.get(f"{path}/history").json()["history"][0]
    assert (last["person"], last["what"]) == (name, "import")


def test_labels_come_in_pages_with_decisions(site):
    project = site.project()
    client, rows = site.acting("curator", project), []
    onward = f"/api/projects/{project}/labels?limit=25"
    current(client, onward)
    verdict = Verdict(document="", markable="i1", kind="choose", labels=["owl"])
    Workspace(site.team.folder).open(project).journal.record(verdict)
    while onward:
        page = client.get(onward).json()
        rows, onward = rows + page["labels"], page["next"]
    assert len({each["item"] for each in rows}) == len(rows) == 60
    assert [(it["item"], it["label"]) for it in rows if it["source"] == "person"] == [("i1", "owl")]


@pytest.mark.parametrize(
    "body",
    [
        b"{",
        b"[]",
        b'[{"item": "i1", "annotator": " ", "label": "cat"}]',
        b'[{"item": "i1", "annotator": "a", "label": "cat", "time": "soon"}]',
        b'[{"item": "i1", "annotator": "a", "label": "cat", "question": "size"}]',
        b'[{"item": "i1", "annotator": "\\ud800", "label": "cat"}]',
    ],
)
def test_a_bad_post_says_why_and_changes_nothing(site, body):
    answer = site.acting("admin").post("/api/projects/pets/judgments", content=body)
    assert answer.status_code in (400, 422) and answer.json()["error"]
    assert len(Workspace(site.team.folder).open("pets").imports()) == 1


def test_the_description_has_every_route_of_the_api(site):
    paths = site.acting("curator").get("/api/openapi.json").json()["paths"]
    assert {f"/api/projects/{{project}}/{it}" for it in ("judgments", "labels")} <= paths.keys()


def test_nobody_waits_for_a_refit(site, monkeypatch):
    refits, release, fit = Refits(), Event(), Project.fit
    project = refits.open(Workspace(site.team.folder), site.project())
    first = refits.latest(project, None).analysis
    monkeypatch.setattr(Project, "fit", lambda self: release.wait(60) and fit(self))
    site.team.admit("late", project.name, "player")
    project.acting_as("late").answer(Answer(document="", markable="i1", label="cat"))
    assert refits.latest(project) == (first, False, None)
    release.set()
    assert len(refits.latest(project, None).analysis.corpus.judgments) == 241


def test_a_killed_server_has_lost_no_post_that_it_acknowledged(site):
    project, posted = site.project(), set()
    client, doomed = (
        site.acting("admin", project),
        Server(["serve", "--workspace", site.team.folder]),
    )
    try:
        address = f"{doomed.wait().url}/api/projects/{project}/judgments"
        with suppress(httpx.TransportError):
            for name in map("new{}".format, count()):
                batch = [{"item": "i1", "annotator": name, "label": "cat"}]
                client.post(address, json=batch).raise_for_status()
                posted.add(name)
                if len(posted) == 3:
                    Timer(0.3, doomed.process.kill).start()
    finally:
        doomed.stop()
        site.team.accounts.keep_url(site.url)
    stored = Workspace(site.team.folder).open(project).corpus().judgments["annotator"]
    assert len(posted) >= 3 and posted <= {*stored}


@pytest.mark.parametrize("leave_out", [False, True])
def test_a_ruling_outranks_the_flag(site, leave_out):
    project = site.project()
    client, path = site.acting("admin", project), f"/api/projects/{project}"
    batch = [
        {"item": f"i{item}", "annotator": who, "label": ["cat", "dog", "owl"][item % 3 * careful]}
        for item in range(60)
        for who, careful in {"lazy": False, "keen": True, "sharp": True}.items()
    ]
    client.post(f"{path}/judgments", json=batch)
    journal = Workspace(site.team.folder).open(project).journal
    journal.record(Ruling("lazy", "clear"))
    journal.record(Ruling("keen", "confirm"))
    journal.remember("leave_out_confirmed", leave_out)
    flagged = current(client, f"{path}/annotators?flag=spammer")["annotators"]
    assert {"lazy", "keen"} & {each["annotator"] for each in flagged} == {"keen"}
    rows = {it["annotator"]: it for it in current(client, f"{path}/annotators")["annotators"]}
    assert (rows["lazy"]["flag"], rows["lazy"]["model_flag"]) == ("ok", "spammer")


def test_a_post_with_a_new_class_is_warned_of(site):
    project = site.project()
    client, path = site.acting("admin", project), f"/api/projects/{project}/judgments"
    typo = [{"item": "i1", "annotator": "ann", "label": "catt"}]
    (warning,) = client.post(path, json=typo).json()["warnings"]
    assert warning["code"] == "new_classes" and "catt" in warning["text"]
    assert client.post(path, json=typo).json() == {"received": 1, "added": 0}


def test_what_arrives_during_a_refit_is_fitted_next(site, monkeypatch):
    refits, begun, release, fitted_again = Refits(), Event(), Event(), Event()
    project = refits.open(Workspace(site.team.folder), site.project())

    def fit(_):
        (fitted_again if begun.is_set() else begun).set()
        release.wait(60)

    monkeypatch.setattr(Project, "fit", fit)
    refits.latest(project)
    assert begun.wait(60)
    site.team.admit("later", project.name, "player")
    project.acting_as("later").answer(Answer(document="", markable="i1", label="cat"))
    refits.latest(project)
    release.set()
    assert fitted_again.wait(60)
