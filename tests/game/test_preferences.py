"""A campaign on pairs, played by simulated players who prefer the longer text."""

from cmpa_core import Workspace
from cmpa_core.game.engine import Game
from cmpa_core.game.starting import Asking, start_campaign
from tests.game.conftest import play_out

TEXTS = {"ant": "No.", "cat": "It depends.", "bee": "Yes, for two reasons."}


def longer(task):
    left, right = (len(each["text"]) for each in task["panels"])
    return {"label": task["control"]["options"][0 if left > right else 2]["label"]}


def test_players_verdicts_become_a_ranking(tmp_path):
    pairs = [("ant", "bee"), ("cat", "ant"), ("cat", "bee")]
    rows = [f'Why {n}?,{a},{b},"{TEXTS[a]}","{TEXTS[b]}"' for n in range(2) for a, b in pairs]
    (tmp_path / "pairs.csv").write_text("\n".join(["prompt,model_a,model_b,text_a,text_b", *rows]))
    workspace, asking = Workspace(tmp_path / "projects"), Asking(label_type="preference")
    project = start_campaign(workspace, "pairs", [tmp_path / "pairs.csv"], asking, None)
    play_out(Game(project.folder, background=False), dict.fromkeys(("ann", "bob", "cy"), longer))
    analysis = workspace.open("pairs").fit()
    assert analysis.estimate.tables["ranking"]["name"].tolist() == ["bee", "cat", "ant"]
    assert set(analysis.corpus.judgments["argument"]) == {"", "swapped"}
