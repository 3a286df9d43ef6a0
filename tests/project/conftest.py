import pandas as pd
import pytest

from cmpa_core import Workspace
from cmpa_core.api.simulating import simulate


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture(scope="session")
def crowd():
    """A simulated crowd's judgments in three classes, one a minute."""
    judgments = simulate(markables=60, annotators=12, classes=3).corpus.judgments
    table = judgments[["markable", "annotator", "label"]].astype("str")
    return table.assign(time=pd.date_range("2024-03-01", periods=len(table), freq="min"))


@pytest.fixture
def save(tmp_path):
    def write(table, name="crowd.csv"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        table.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return write


@pytest.fixture
def project(workspace, crowd, save):
    return workspace.create("pets", save(crowd))


@pytest.fixture
def forbid(monkeypatch):
    """Makes any later `parse` or `fit` fail the test."""
    steps = {
        "parse": "cmpa_core.project.sources.read_rows",
        "fit": "cmpa_core.api.fitting.part",
    }

    def block(*names):
        for name in names:
            monkeypatch.setattr(steps[name], lambda *_, name=name: pytest.fail(f"a {name} ran"))

    return block
