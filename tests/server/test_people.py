"""Accounts, links and roles."""

import re
import shutil
from time import time

import pytest

from cmpa_core import InputError, Verdict, Workspace
from cmpa_core.cli import main
from cmpa_core.project.database import NotAllowed
from cmpa_core.readers import Upload
from cmpa_core.server.accounts import ACCOUNTS, DAY
from cmpa_core.server.team import OWNER, Team
from tests.server.conftest import PASSWORD, crowd

CAT = Verdict(document="", markable="i1", kind="choose", labels=["cat"], reviewer="someone else")


def secret_of(link):
    return link.rpartition("/")[2]


def test_the_first_link_makes_one_admin(tmp_path):
    team = Team(tmp_path)
    old, link = team.first_link(), team.first_link()
    with pytest.raises(InputError):
        team.follow(secret_of(old), "eve", PASSWORD, None)
    assert team.follow(secret_of(link), "ada", PASSWORD, None).manages
    with pytest.raises(InputError):
        team.follow(secret_of(link), "eve", PASSWORD, None)
    assert team.first_link() is None


def test_a_link_expires_and_can_be_withdrawn(site, monkeypatch):
    link = site.team.invite(OWNER, "pets", "curator")
    assert site.client().get(link).status_code == 200
    with monkeypatch.context() as later, pytest.raises(InputError):
        later.setattr("cmpa_core.server.accounts.time", lambda: time() + 8 * DAY)
        site.team.look_up(secret_of(link))
    site.team.withdraw(OWNER, site.team.look_up(secret_of(link))[0].id)
    assert site.client().post(link, data={"name": "x", "password": PASSWORD}).status_code == 404


def test_a_reset_ends_old_sessions_and_no_secret_is_stored(site):
    name, old = site.joined("curator")
    page = site.acting("admin").post("/people", data={"do": "reset", "name": name})
    link, new = re.search(r"http\S+/join/\w+", page.text)[0], site.client()
    stored = (site.team.folder / ACCOUNTS).read_bytes()
    for secret in (PASSWORD, secret_of(link), *old.cookies.values()):
        assert secret.encode() not in stored
    new.post(link, data={"password": "another long password"})
    assert old.get("/").status_code == 401
    form = {"name": name, "password": "another long password", "next": "//other.test"}
    assert new.post("/sign-in", data=form).headers["location"] == "/"
    session = site.client(*new.cookies.values())
    new.post("/sign-out")
    assert session.get("/").status_code == 401


def test_an_admin_has_no_say_over_another_project_or_its_people(site):
    admin, (theirs, _) = site.acting("admin"), site.person("curator", "secret-plans")
    site.team.set_role(OWNER, theirs, "pets", "curator")
    for form in (
        {"do": "invite", "project": "secret-plans", "role": "admin"},
        {"do": "invite", "role": "admin"},
        {"do": "role", "project": "secret-plans", "name": theirs, "role": "player"},
        {"do": "reset", "name": theirs},
        {"do": "remove", "name": theirs},
    ):
        assert admin.post("/people", data=form).status_code == 403, form
    assert "secret-plans" not in admin.get("/people").text


def test_a_removed_persons_work_stays_under_their_name(site):
    project = site.project()
    name, _ = site.person("curator", project)
    theirs = Workspace(site.team.folder, name).open(project)
    theirs.journal.record(CAT)
    site.team.remove(OWNER, name)
    with pytest.raises(NotAllowed):
        theirs.journal.undo(theirs.journal.last_entry().id)
    assert [each.reviewer for each in theirs.journal.verdicts()] == [name]
    admin = site.acting("admin", project)
    events = admin.get(f"/api/projects/{project}/history").json()["history"]
    assert (name, "verdict") in [(each["person"], each["what"]) for each in events]
    assert name in admin.get(f"/history/{project}").text
    with pytest.raises(InputError):
        site.team.follow(secret_of(site.team.invite(OWNER, project, "admin")), name, PASSWORD, None)


def test_the_project_layer_refuses_paths_and_lower_roles(site, tmp_path):
    project, upload = site.project(), Upload("pets.csv", crowd().encode())
    admin, curator = (
        Workspace(site.team.folder, site.person(role, project)[0]) for role in ("admin", "curator")
    )
    for attempt in (
        lambda: admin.create("new", site.source),
        lambda: admin.adopt(upload, gold=str(site.source)),
        lambda: admin.open(project).update(site.source),
        lambda: admin.open(project).attach(machines=[site.source]),
        lambda: admin.open(project).score_audit(site.source),
        lambda: admin.backup(project, tmp_path / "copy.zip"),
        lambda: admin.open("secret-plans"),
        lambda: admin.delete("secret-plans"),
        lambda: curator.create("new", upload),
        lambda: curator.open(project).update(upload),
        lambda: curator.rename(project, "new"),
        lambda: curator.delete(project),
    ):
        with pytest.raises(NotAllowed):
            attempt()
    assert admin.adopt(upload).name == project  # other projects hold the same content
    with pytest.raises(InputError, match="taken"):
        admin.adopt(upload, name="secret-plans")
    admin.create("their own", upload)
    assert admin.roles() == {project: "admin", "their own": "admin"}
    admin.delete("their own")
    assert len(admin.deleted()) == 1 and not curator.deleted()


def test_the_command_prints_only_a_token_and_can_revoke_it(site, capsys):
    def people(*words):
        with pytest.raises(SystemExit) as ending:
            main(["people", *words, "--workspace", str(site.team.folder)])
        assert not ending.value.code
        return capsys.readouterr().out

    (token,) = people("token", "bot", "--role", "curator", "--project", "pets").splitlines()
    assert site.client(token).get("/api/openapi.json").status_code == 200
    assert "bot: curator of pets" in people()
    assert "bot" in people("history", "--project", "pets")
    people("revoke", "bot")
    assert site.client(token).get("/api/openapi.json").status_code == 401


def test_an_invitation_never_leads_to_a_copy_of_its_project(site, tmp_path, capsys):
    workspace, backup = Workspace(tmp_path / "projects"), tmp_path / "pets.zip"
    workspace.create("pets", site.source)
    team = Team(workspace.folder)
    team.admit("cy", "pets", "curator")
    secret = secret_of(team.invite(OWNER, "pets", "curator"))
    workspace.backup("pets", backup)
    with pytest.raises(SystemExit):
        main(["projects", "restore", str(backup), "copy", "--workspace", str(team.folder)])
    assert "cy (curator)" in capsys.readouterr().out
    assert team.look_up(secret)[1] == "pets"
    assert team.look_up(secret_of(team.invite(OWNER, "copy", "player")))[1] == "copy"
    shutil.copytree(team.folder / "pets", team.folder / "by hand")
    with pytest.raises(InputError):
        team.look_up(secret)


def test_a_new_link_says_what_it_gives(site):
    admin, (name, _) = site.acting("admin"), site.person("curator")
    invited = admin.post("/people", data={"do": "invite", "project": "pets", "role": "player"})
    assert "becomes player of pets" in invited.text
    assert f"only to {name}" in admin.post("/people", data={"do": "reset", "name": name}).text


def test_removing_someone_from_the_server_takes_a_second_click(site):
    manager, (name, _) = site.person("admin"), site.person("curator")
    site.team.accounts.promote(manager[0])
    everyone = site.client(manager[1]).get("/people").text.partition("Everyone on this server")[2]
    assert f"Remove {name}" in everyone
    assert 'value="remove"' not in re.sub("(?s)<details>.*?</details>", "", everyone)
