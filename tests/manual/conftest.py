import pandas as pd
import pytest

import cmpa_core as cmpa


@pytest.fixture(scope="session")
def crowd():
    """A simulated anaphora crowd with gold, which fills more columns than any other kind."""
    return cmpa.simulate(markables=60, annotators=8).corpus


@pytest.fixture(scope="session")
def ratings():
    return cmpa.simulate(markables=40, annotators=8, classes=5, label_type="rating").corpus


@pytest.fixture(scope="session")
def evaluation(crowd):
    return cmpa.evaluate(crowd)


@pytest.fixture(scope="session")
def analysis(crowd):
    return cmpa.fit(crowd)


@pytest.fixture(scope="session")
def answers_file(tmp_path_factory):
    """Three people and a machine, who mostly agree on the classes of 40 items."""
    rows = [
        (f"m{item}", person, "cat" if (item % 2) != (item % 9 == number) else "dog")
        for item in range(40)
        for number, person in enumerate(["ann", "bob", "cy", "bot"])
    ]
    path = tmp_path_factory.mktemp("answers") / "judgments.csv"
    pd.DataFrame(rows, columns=["markable", "annotator", "label"]).to_csv(path, index=False)
    return path


@pytest.fixture(scope="session")
def project(answers_file):
    workspace = cmpa.Workspace(answers_file.with_name("projects"))
    return workspace.create("pets", answers_file, mark_machines=["bot"])
